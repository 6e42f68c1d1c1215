export * from './run.aggregate.js';
export * from './run.decider.js';
export * from './run.state.js';
