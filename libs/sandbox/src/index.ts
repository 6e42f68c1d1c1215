export { MODEL_PORT, SANDBOX_HOME, SANDBOX_NODE, SANDBOX_PERSONAL, SANDBOX_RUNTIME } from './layout.js';
export { createExecutor, usesDocker } from './create-executor.js';
export { prepareSandboxImage } from './docker/sandbox-image.js';
export { proveExecutor } from './probes/prove.js';
export type * from './sandbox.js';
