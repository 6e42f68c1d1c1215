export { anthropic } from './anthropic/index.js';
export * from './cost.js';
export type * from './format.js';
export { parseModel } from './models.js';
export * from './prices.js';
