export type * from './agent.js';
export { runtimeMount, startAgent } from './start-agent.js';
