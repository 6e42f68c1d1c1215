import type { IncomingHttpHeaders } from 'node:http';

export type Format = 'anthropic' | 'responses' | 'gemini' | 'chat';

export interface Call {
  name: string;
  namespace?: string;
  /** A string is the text for a freeform tool. */
  input: object | string;
}

export interface ToolResult {
  text: string;
  /** Responses and Chat Completions have no such mark, so it is false there. */
  is_error: boolean;
}

/** A request as a script sees it, the same for every wire format. Route by these fields: side calls interleave. */
export interface ModelRequest {
  format: Format;
  /** The JSON as it was sent. */
  body: Record<string, any>;
  headers: IncomingHttpHeaders;
  /** The latest text that the user typed, less what the agent added to it. */
  prompt: string;
  prompts: string[];
  /** How many replies the model has given since that prompt. */
  step: number;
  /** The tool results since that prompt. Those of parallel calls come in any order. */
  results: ToolResult[];
  tools: string[];
  /** The request offers no tools, as when an agent asks for a title. */
  side: boolean;
  /** Resolves when the client has gone or the reply has ended. */
  closed: Promise<void>;
}

export interface Answer {
  /** An array gives a delta each. */
  text?: string | string[];
  /** Responses shows it only to a request for a reasoning summary, and Gemini only with `includeThoughts`. */
  thinking?: string;
  calls?: Call[];
  /** In tokens: by default 100 in, 20 out and none cached. Output is capped at the request's own limit. */
  usage?: { input?: number; output?: number; cache_write?: number; cache_write_1h?: number; cache_read?: number };
  /** In Anthropic's words. The other formats have their own for `max_tokens` and `refusal`. */
  stop_reason?: string;
  /** Holds the reply until this settles. A stream has started by then, and Anthropic's has reported its input usage. */
  pause?: Promise<unknown>;
  /** Breaks a stream after two deltas at most. Without a stream: half a body, or the provider's overload error. */
  cut?: 'eof' | 'overloaded';
}

export interface ErrorReply {
  status: number;
  headers?: Record<string, string>;
  message?: string;
}

export type Reply = Answer | ErrorReply;
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** It costs nothing, because the number of side calls varies from run to run. */
export const sideReply: Answer = { text: '{"title":"Scripted session"}', usage: { input: 0, output: 0 } };

/** Gives the replies in order after each prompt, and "Done." past the last. */
export function steps(...replies: Reply[]): Script {
  return ({ side, step }) => (side ? sideReply : (replies[step] ?? { text: 'Done.' }));
}
