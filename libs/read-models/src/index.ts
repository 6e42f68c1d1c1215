export * from './current-proposal.js';
export * from './library-queries.js';
export * from './prefix.js';
export * from './session-queries.js';
export * from './session-status.js';
export * from './tables.js';
export * from './timeline-queries.js';
