import { build, install, run } from './prepare.js';
import { installSystemTools } from './system-tools.js';

install();
installSystemTools();
// First, because the build writes the declarations that the type checker needs for Next.
build();
for (const step of ['format:check', 'lint', 'typecheck', 'imports', 'test:unit', 'test:e2e']) {
  console.log(`\n== ${step}`);
  run(`npm run -s ${step}`);
}
