import type { ToolKind } from '@harness/contracts';

/** An agent program at an exact version. Its lock is in `deploy/runtimes/ID@VERSION`. */
export interface Runtime {
  id: string;
  package: string;
  version: string;
  driver: 'acp';
  /** The format in which it calls the model. */
  wire: 'anthropic';
  /** The script that Node runs, from the prepared directory. */
  entry: string;
  /** Optional packages of the lock, of which one must install: npm skips a failed one in silence. */
  native_packages: string[];
  /** The agent's own tools that a profile can grant, by name. */
  tools: Record<string, ToolKind>;
}
