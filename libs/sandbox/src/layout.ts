/** Holds all that the host adds to a sandbox, so that a draft can be mounted at any path that a user would have. */
const HOST_DIRECTORY = '/.harness';

export const SANDBOX_HOME = `${HOST_DIRECTORY}/home`;
export const SANDBOX_RUNTIME = `${HOST_DIRECTORY}/runtime`;
/** The instructions, skills and commands that the user imported, in a folder for each agent that they came from. */
export const SANDBOX_PERSONAL = `${HOST_DIRECTORY}/personal`;
export const SANDBOX_LINK = `${HOST_DIRECTORY}/link.mjs`;
export const SANDBOX_NODE_PREFIX = `${HOST_DIRECTORY}/node`;
export const SANDBOX_NODE = `${SANDBOX_NODE_PREFIX}/bin/node`;
export const SANDBOX_USER = { name: 'agent', id: 1000 };
export const SANDBOX_HOSTNAME = 'sandbox';

/** Below the ephemeral range, and not a port that development servers choose. */
export const MODEL_PORT = 28_790;

/** What every process in a sandbox starts with. */
export const SANDBOX_ENV = {
  HOME: SANDBOX_HOME,
  PATH: `${SANDBOX_NODE_PREFIX}/bin:/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin`,
  SHELL: '/bin/bash',
  USER: SANDBOX_USER.name,
  LANG: 'C.UTF-8',
};

/** The account database of a sandbox that runs as this user, by path. */
export function accountFiles({ uid, gid }: { uid: number; gid: number }): Record<string, string> {
  const { name } = SANDBOX_USER;
  return {
    '/etc/passwd': `${name}:x:${uid}:${gid}::${SANDBOX_HOME}:${SANDBOX_ENV.SHELL}\nnobody:x:65534:65534::/:/bin/false\n`,
    '/etc/group': `${name}:x:${gid}:\nnogroup:x:65534:\n`,
  };
}
