export type * from './agent.js';
export { HOST_TOOLS_PATH } from './host-tools-mcp.js';
export { readGuidance, type Guidance } from './project-instructions.js';
export { runtimeMount, startAgent } from './start-agent.js';
