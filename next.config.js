import { VENDOR_FOLDER } from './scripts/vendor.js';

/** @type {import('next').NextConfig} */
const config = {
  output: 'export',
  // Relative, so that the same build works under any path. The development server needs it absolute.
  assetPrefix: process.env.NODE_ENV === 'production' ? '.' : undefined,
  env: { VENDOR_FOLDER },
  // `npm test` runs the type checker by itself.
  typescript: { ignoreBuildErrors: true, tsconfigPath: 'tsconfig.json' },
};

export default config;
