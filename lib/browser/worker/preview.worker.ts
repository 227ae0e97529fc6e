import { expose } from 'comlink';
import { previewSpec } from '@/lib/core/generate/preview';

expose(previewSpec);
