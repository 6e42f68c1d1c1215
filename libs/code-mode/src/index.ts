export { Engine } from './engine.js';
export * from './portable.js';
