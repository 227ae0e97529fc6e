import { measureEngine } from './measure-engine';

process.stdout.write(JSON.stringify(await measureEngine(process.argv[2] ?? '')));
