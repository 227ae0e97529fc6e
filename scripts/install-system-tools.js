import { installSystemTools } from './system-tools.js';

installSystemTools();
