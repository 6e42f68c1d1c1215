import { executorSuite } from '../support/executor-suite.js';
import { socket } from './engine.js';

describe('as an executor', () => executorSuite('docker', { HARNESS_CODING_SOCKET: socket }));
