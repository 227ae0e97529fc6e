import { Command, CommanderError } from 'commander';
import { InputError } from '../../core/errors';
import { packageVersion } from '../package-root';
import { checkCommand } from './check';
import { diffCommand } from './diff';
import { exportCommand } from './export';
import { gradeCommand } from './grade';
import { importCommand } from './import';
import { keygenCommand } from './keygen';
import { mcpCommand } from './mcp';
import { openCommand } from './open';
import { examples } from './options';
import { runCommand } from './run';
import { clearProgress, EXIT_COULD_NOT_RUN, warn } from './terminal';
import { verifyCommand } from './verify';

function createProgram(): Command {
  const program = new Command('waybill')
    .description('Inspect, edit, sign and verify releases of agent environments.')
    .version(packageVersion())
    .addHelpText(
      'after',
      examples('waybill open pilot.zip', 'waybill verify pilot.zip --signers allowed_signers'),
    );
  const commands = [
    openCommand(),
    checkCommand(),
    gradeCommand(),
    runCommand(),
    mcpCommand(),
    importCommand(),
    diffCommand(),
    keygenCommand(),
    exportCommand(),
    verifyCommand(),
  ];
  for (const command of commands) program.addCommand(command);
  return program;
}

/** Commander's own exit status for a usage error is 1, which here means a faulty release. */
function throwOnUsageErrors(command: Command): void {
  command.exitOverride().showHelpAfterError('Add --help for usage.');
  command.commands.forEach(throwOnUsageErrors);
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

try {
  const program = createProgram();
  throwOnUsageErrors(program);
  await program.parseAsync();
} catch (error) {
  if (error instanceof InputError) warn(`waybill: ${error.message}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  process.exitCode =
    error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_COULD_NOT_RUN;
} finally {
  clearProgress();
}
