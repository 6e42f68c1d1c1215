export * from './catalogue.js';
export { declarations, describe } from './describe.js';
export * from './journal.js';
export type { EngineOptions } from './portable-engine.js';
export { defaultLimits } from './program.js';
export type * from './program.js';
export * from './prompt.js';
export * from './rollback.js';
export { searchCatalogue, type SearchHit } from './search.js';
