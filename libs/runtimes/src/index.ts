export { CLAUDE_ENV, CLAUDE_SETTINGS } from './claude-code.js';
export { frozenEntry } from './frozen-entry.js';
export { NATIVE } from './native.js';
export { fillPlaceholders } from './placeholders.js';
export { installedBundle, prepareRuntime } from './prepare.js';
export { readinessOf, type Proof } from './readiness.js';
export { chooseModel, findRuntime, Registry } from './registry.js';
export * from './runtime.js';
export { VerifiedBundles } from './verified-bundles.js';
