import { pathToFileURL } from 'node:url';
import { install } from './prepare.js';

install();
// It reads the installed packages as it is imported.
const { copyVendorFiles } = await import('./vendor.js');
copyVendorFiles();
process.env.NEXT_TELEMETRY_DISABLED = '1';
// In this process, so that stopping `npm run dev` stops the server.
process.argv.splice(2, 0, 'dev', '--hostname', '127.0.0.1');
await import(pathToFileURL('node_modules/next/dist/bin/next').href);
