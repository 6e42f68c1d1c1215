export { prepareRuntime } from './prepare.js';
export { findRuntime, listRuntimes, toolNames } from './registry.js';
export type * from './runtime.js';
