import type { Duplex, Readable, Writable } from 'node:stream';

export interface Mount {
  source: string;
  target: string;
  writable?: boolean;
}

export interface SandboxSpec {
  /** Unique among the sandboxes of one installation. */
  id: string;
  mounts: Mount[];
  /** Serves each connection that something inside opens to 127.0.0.1:MODEL_PORT. It suits a `node:http` server. */
  onConnection(connection: Duplex): void;
}

export interface Command {
  argv: string[];
  cwd: string;
  /** Laid over the sandbox's own HOME, PATH, SHELL, USER and LANG. Nothing comes from the host's environment. */
  env: Record<string, string>;
  /** Content by path, written from inside before the start: the host never writes where an agent could put a link. */
  files?: Record<string, string>;
}

/** The outputs end when the sandbox does, and never fail. A process waits while one of them is left unread. */
export interface SandboxProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The exit code, or null after a signal or the end of the sandbox. Never rejects. */
  exited: Promise<number | null>;
}

/** The comment on each says what its reply holds. */
export type FileRequest =
  /** Where each path leads, links followed, with a NUL after each. They need not exist. */
  | { type: 'resolve'; cwd: string; paths: string[] }
  /** Nothing, unless it exists. */
  | { type: 'exists'; path: string }
  /** The start of a regular file. */
  | { type: 'read'; path: string; max_bytes: number }
  /** Nothing. The file changes by one rename, and keeps its mode. Without `replace`, one that is there stays as it is. */
  | { type: 'write'; path: string; content: string; replace: boolean }
  | { type: 'remove'; path: string };

export interface Sandbox {
  /** Acts on a file from inside, without the cost of a process. Throws `invalid_input` with the system's complaint. */
  file(request: FileRequest): Promise<Buffer>;
  /** Throws `sandbox_failed` if the command cannot be started. */
  spawn(command: Command): Promise<SandboxProcess>;
  /** Resolves only when every process in it is confirmed gone, or throws `sandbox_failed`. May be repeated. */
  stop(): Promise<void>;
  /** Resolves when the sandbox has ended, for any reason. Never rejects; `stop` gives the confirmation. */
  ended: Promise<void>;
}

export interface Executor {
  name: string;
  /** Throws `missing_program` or `sandbox_failed`, and then leaves nothing running. */
  start(spec: SandboxSpec): Promise<Sandbox>;
  /**
   * For a sandbox of an earlier runner process: ends it if need be, and resolves once it is confirmed gone.
   * Throws `sandbox_failed` if that cannot be confirmed. Never touches another installation's sandbox.
   */
  ensureGone(id: string): Promise<void>;
  /** The limits that this system does not let it set, a sentence each. */
  warnings?(): Promise<string[]>;
}
