import { existsSync } from 'node:fs';
import { build, install } from './prepare.js';

// npm runs this before it packs a checkout, which it also does to install one from a git URL.
if (!existsSync('node_modules/next')) install();
build();
