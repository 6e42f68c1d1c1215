export * from './client.js';
export * from './diff-blocks.js';
export * from './operation-parts.js';
export * from './transcript.js';
export * from './transport.js';
export type { WatchOptions } from './watch.js';
export * from './wording.js';
