import { MODEL_PORT } from '@harness/sandbox';
import type { AgentOptions } from './agent.js';

export const HOST_TOOLS_PATH = '/mcp';

/** Claude Code's `mcpServers` setting. A call may wait for a person, so its time limit is the longest there is. */
export function claudeMcpServers({ host_tools }: Pick<AgentOptions, 'host_tools'>): Record<string, object> {
  const url = `http://127.0.0.1:${MODEL_PORT}${HOST_TOOLS_PATH}`;
  return host_tools ? { harness: { type: 'http', url, timeout: 2 ** 31 - 1, alwaysLoad: true } } : {};
}
