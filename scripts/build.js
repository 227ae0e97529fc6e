import { run } from './prepare.js';
import { copyVendorFiles } from './vendor.js';

run('node scripts/build-node.js');
copyVendorFiles();
run('npx next build');
