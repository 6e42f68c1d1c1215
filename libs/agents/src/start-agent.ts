import type { Runtime } from '@harness/runtimes';
import { SANDBOX_RUNTIME, type Mount } from '@harness/sandbox';
import { startAcpAgent } from './acp/acp-agent.js';
import type { Agent, AgentOptions, Deadlines } from './agent.js';
import { startClaudeCode } from './claude-code/claude-code-agent.js';
import { startCodex } from './codex/codex-agent.js';

const DEADLINES: Deadlines = { start_ms: 60_000, silence_ms: 300_000, cancel_ms: 10_000 };

const drivers: Record<Runtime['driver'], (options: AgentOptions, deadlines: Deadlines) => Promise<Agent>> = {
  acp: startAcpAgent,
  'claude-code': startClaudeCode,
  codex: startCodex,
};

/** Where `startAgent` expects a prepared runtime's directory. */
export function runtimeMount(directory: string): Mount {
  return { source: directory, target: SANDBOX_RUNTIME };
}

/** Starts an agent and opens its conversation, with no model request. If this throws, stop the sandbox. */
export function startAgent(options: AgentOptions): Promise<Agent> {
  return drivers[options.runtime.driver](options, { ...DEADLINES, ...options.deadlines });
}
