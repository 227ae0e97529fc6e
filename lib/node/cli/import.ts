import { Command } from 'commander';
import { InputError } from '../../core/errors';
import { withUnreadFiles } from '../../core/records/unread';
import { counted } from '../../core/words';
import { exportToDisk } from '../disk-export';
import { withRelease } from '../open-from-disk';
import { reportExport } from './export';
import { examples, jsonOption, mapOption, outOption, type CommonOptions } from './options';
import { print, showProgress, warnOfProblems } from './terminal';

const EXAMPLES = examples('waybill import tau data/tau2/domains/retail --out retail');

export function importCommand(): Command {
  const tau = new Command('tau')
    .description('convert a tau2-bench domain and the results files in it')
    .argument('<dir>', 'a folder with db.json or one JSON file per table, and tasks.json')
    .addOption(outOption())
    .addOption(mapOption())
    .addOption(jsonOption())
    .addHelpText('after', EXAMPLES)
    .action(importTau);
  return new Command('import')
    .description("convert another tool's data to a release")
    .addHelpText('after', EXAMPLES)
    .addCommand(tau);
}

function importTau(dir: string, flags: CommonOptions & { out: string }): Promise<void> {
  return withRelease(dir, { map: flags.map, progress: showProgress }, async (release) => {
    if (release.origin !== 'tau2') {
      throw new InputError(
        `${dir} is not a tau2-bench domain: it has no db.json, tasks.json or results file of that shape.`,
      );
    }
    warnOfProblems(withUnreadFiles(release, release.problems));
    reportExport(
      await exportToDisk(release, flags.out, { source: dir, progress: showProgress }),
      flags,
    );
    if (flags.json) return;
    const episodes = (await release.episodes()).summaries.size;
    const parts = [
      counted(release.tables.names.length, 'table'),
      counted(release.tables.links.length, 'inferred link'),
      counted(release.tasks.length, 'task'),
      counted(episodes, 'episode'),
    ];
    print(parts.join(', '));
  });
}
