import { run } from './prepare.js';
import { writeSchemas } from './schemas.js';
import { prepareForStaticHosts } from './static-host.js';
import { copyVendorFiles } from './vendor.js';

run('node scripts/build-node.js');
await writeSchemas();
copyVendorFiles();
run('npx next build');
prepareForStaticHosts();
