import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { PortableEngine, type EngineOptions } from './portable-engine.js';
import type { SpawnWorker } from './protocol.js';

const spawnThread: SpawnWorker = (listener) => {
  const file = createRequire(import.meta.url).resolve('harness-host/code-mode/worker');
  const worker = new Worker(file, { env: {}, execArgv: [], resourceLimits: { maxOldGenerationSizeMb: 512 } });
  worker.on('message', (text: string) => listener.message(text));
  worker.on('error', (error) => listener.crash(error.message));
  worker.on('exit', () => listener.crash('Its thread ended.'));
  return {
    post: (text) => worker.postMessage(text),
    hold: (held) => (held ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
};

/** Runs programs in Node's worker threads. One engine serves a whole process. */
export class Engine extends PortableEngine {
  constructor(options?: EngineOptions) {
    super(spawnThread, options);
  }
}
