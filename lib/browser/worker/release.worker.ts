import { expose } from 'comlink';
import { ReleaseService } from './service';

expose(new ReleaseService());
