export * from './digest.js';
export * from './profiles.js';
export * from './rules.js';
export * from './summary.js';
