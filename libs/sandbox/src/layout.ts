/** Holds all that the host adds to a sandbox, so that a draft can be mounted at any path that a user would have. */
const HOST_DIRECTORY = '/.harness';

export const SANDBOX_HOME = `${HOST_DIRECTORY}/home`;
export const SANDBOX_RUNTIME = `${HOST_DIRECTORY}/runtime`;
export const SANDBOX_LINK = `${HOST_DIRECTORY}/link.mjs`;
export const SANDBOX_NODE_PREFIX = `${HOST_DIRECTORY}/node`;
export const SANDBOX_NODE = `${SANDBOX_NODE_PREFIX}/bin/node`;
export const SANDBOX_USER = { name: 'agent', id: 1000 };

/** Below the ephemeral range, and not a port that development servers choose. */
export const MODEL_PORT = 28_790;
