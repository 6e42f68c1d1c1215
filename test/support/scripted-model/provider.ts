import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import type { z } from 'zod';
import type { Conversation } from './conversation.js';
import type { Answer, ErrorReply, Format } from './script.js';

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function refuseIf(broken: unknown, message: string): void {
  if (broken) throw new ApiError(400, message);
}

export function validate<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (error) throw new ApiError(400, error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`)[0]!);
  return data;
}

/** A request that the provider would take, and how it would word an answer to it. */
export interface Generation {
  conversation: Conversation;
  streamed: boolean;
  whole(answer: Answer): object;
  stream(response: ServerResponse, answer: Answer): Promise<void>;
}

/** One wire format. `authenticate` and `read` throw the `ApiError` that the real API would send. */
export interface Provider {
  format: Format;
  route: RegExp;
  overloaded: ErrorReply;
  errorBody(reply: ErrorReply): object;
  authenticate(headers: IncomingHttpHeaders, key: string): void;
  /** `counted` is the whole reply to a request that only counts tokens. */
  read(body: unknown, url: string, headers: IncomingHttpHeaders): Generation | { counted: object };
}

export function roughTokens(body: unknown): number {
  return Math.ceil(JSON.stringify(body).length / 4);
}

/** Starts a stream of server-sent events, and gives the function that sends one. */
export function openStream(response: ServerResponse, newline = '\n'): (data: object | string, name?: string) => void {
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' });
  response.flushHeaders();
  return (data, name) => {
    const line = `data: ${typeof data === 'string' ? data : JSON.stringify(data)}`;
    response.write([...(name ? [`event: ${name}`] : []), line, '', ''].join(newline));
  };
}
