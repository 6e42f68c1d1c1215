export * from './catalogue.js';
export * from './journal.js';
export * from './program.js';
export * from './rollback.js';
