import { pathToFileURL } from 'node:url';
import { build, install } from './prepare.js';

install();
build();
// In this process, so that stopping `npm start` stops the server.
process.argv.splice(2, 0, 'open');
await import(pathToFileURL('dist/waybill.js').href);
