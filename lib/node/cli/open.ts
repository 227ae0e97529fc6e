import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { InputError } from '../../core/errors';
import { diskSource } from '../disk-source';
import { readMappingEdit } from '../open-from-disk';
import { packageRoot } from '../package-root';
import { DEFAULT_PORT, startServer } from '../server/server';
import { examples, mapOption, RELEASE_HELP, type CommonOptions } from './options';
import { print, warn } from './terminal';

export function openCommand(): Command {
  return new Command('open')
    .description('serve the dashboard on loopback, with a release open')
    .argument('[release]', RELEASE_HELP)
    .option('--port <n>', `the port (default: ${DEFAULT_PORT}, or the next free one)`, parsePort)
    .addOption(mapOption())
    .addHelpText('after', examples('waybill open', 'waybill open pilot.zip --port 8080'))
    .action(open);
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) {
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  }
  return Number(text);
}

async function open(
  release: string | undefined,
  options: CommonOptions & { port?: number },
): Promise<void> {
  const appFolder = join(packageRoot(), 'out');
  if (!existsSync(join(appFolder, 'index.html'))) {
    throw new InputError('The dashboard is not built yet. Run `npm run build`.');
  }
  const mapping = options.map === undefined ? undefined : await readMappingEdit(options.map);
  const server = await startServer(
    {
      app: await diskSource(appFolder),
      release: release === undefined ? undefined : () => diskSource(release),
      mapping: mapping?.text,
    },
    options.port,
  );
  print(release === undefined ? server.url : `${server.url}#/served/overview`);
  warn('Waybill is running at that address. Press Ctrl+C to stop it.');
}
