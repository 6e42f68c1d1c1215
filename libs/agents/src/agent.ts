import type { Failure, Item, Profile, ToolCallItem, ToolOperation } from '@harness/contracts';
import type { Log } from '@harness/platform';
import type { Runtime } from '@harness/runtimes';
import type { Sandbox } from '@harness/sandbox';

export type Verdict = { allowed: true } | { allowed: false; reason: string };

/** What a driver needs of the runner. It is called only during a turn. */
export interface AgentHost {
  delta(delta: { item: string; kind: 'message' | 'thought'; offset: number; text: string }): void;
  /** Once the call's input is known, and before `permit`. */
  itemStarted(item: ToolCallItem): void;
  /** Every item, exactly once, before `prompt` settles. */
  itemCompleted(item: Item): void;
  /**
   * May take hours. `signal` aborts when the turn is cancelled or ends, and the driver then answers the agent itself.
   * A rejection counts as a refusal.
   */
  permit(call: { item: string; operation: ToolOperation }, signal: AbortSignal): Promise<Verdict>;
}

export interface ToolDefinition {
  name: string;
  description: string;
  input_schema: Record<string, unknown>;
}

export interface ToolResult {
  ok: boolean;
  text: string;
}

/** Tools that the host runs, judges and records itself. They are also served over MCP, at `HOST_TOOLS_PATH`. */
export interface HostTools {
  definitions: ToolDefinition[];
  /** May take hours, and never rejects. */
  call(name: string, input: unknown, signal: AbortSignal): Promise<ToolResult>;
}

export interface TurnResult {
  outcome: 'completed' | 'cancelled' | 'failed';
  /** The turn's final message. */
  answer: string;
  error?: string;
  /** In place of `error`, from an agent that knows the host's codes. The answer is then kept. */
  failure?: Failure;
}

export interface Agent {
  /** The agent's own session id, with which to resume. */
  conversation: string;
  /** A resume was asked for and failed, so this is a fresh conversation. */
  context_lost: boolean;
  /**
   * Sends the prompt exactly once. A model error that leaves the agent usable resolves as `failed`.
   * Rejects with `agent_failed` or `agent_timeout` when the agent is no longer usable: stop its sandbox then.
   */
  prompt(text: string): Promise<TurnResult>;
  /** Makes `prompt` settle within a deadline. May be repeated, and does nothing outside a turn. */
  cancel(): void;
  /** While `wait` is pending the agent is waiting for the host, so its silence is no hang. */
  excuse(wait: Promise<unknown>): void;
  /** Never rejects. */
  exited: Promise<void>;
}

export interface Deadlines {
  /** For each step of the handshake. */
  start_ms: number;
  /** For a turn in which nothing is heard, no tool runs and nothing is excused. */
  silence_ms: number;
  cancel_ms: number;
}

export interface AgentOptions {
  runtime: Runtime;
  /** Has the draft at `cwd`, a private home at SANDBOX_HOME, and `runtimeMount`. */
  sandbox: Sandbox;
  cwd: string;
  /** Without the provider's prefix. */
  model: string;
  profile: Profile;
  resume?: string;
  host: AgentHost;
  host_tools?: HostTools;
  log: Log;
  deadlines?: Partial<Deadlines>;
}
