import { VENDOR_FOLDER } from './scripts/vendor.js';

/** @type {import('next').NextConfig} */
const config = {
  output: 'export',
  env: { VENDOR_FOLDER },
  // `npm test` runs the type checker by itself.
  typescript: { ignoreBuildErrors: true, tsconfigPath: 'tsconfig.json' },
};

export default config;
