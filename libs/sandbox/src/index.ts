export { createExecutor } from './create-executor.js';
export { MODEL_PORT, SANDBOX_HOME, SANDBOX_NODE, SANDBOX_PERSONAL, SANDBOX_RUNTIME } from './layout.js';
export type * from './sandbox.js';
