export type * from './agent.js';
export { HOST_TOOLS_PATH } from './host-tools-mcp.js';
export { runtimeMount, startAgent } from './start-agent.js';
