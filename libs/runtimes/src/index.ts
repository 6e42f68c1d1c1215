export { fillPlaceholders } from './placeholders.js';
export { prepareRuntime } from './prepare.js';
export { chooseModel, findRuntime, Registry } from './registry.js';
export * from './runtime.js';
