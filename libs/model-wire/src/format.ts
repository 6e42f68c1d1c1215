import type { IncomingHttpHeaders } from 'node:http';
import type { Provider } from '@harness/contracts';
import type { Conversation } from './pivot/conversation.js';
import type { Decoder, ReplyWriter } from './pivot/reply.js';
import type { Rules } from './rules.js';
import type { Usage } from './usage.js';

/** The model that a session runs on. */
export interface Backend {
  provider: Provider;
  /** The provider's own name for it. */
  model: string;
  rules: Rules;
}

export interface Post {
  /** Below the API's version. */
  path: string;
  body: Buffer;
}

/** A request in the provider's format, ready to be priced and sent. */
export interface Outbound {
  /** An upper bound on input, all in the dearest class that the request can be billed at, and its output limit. */
  worst: Usage;
  /** The lowest useful output limit: a floor above the thinking budget, and never above the request's own. */
  min_output_tokens: number;
  /** A fair guess at the input, which is no bound. */
  estimated_input_tokens: number;
  encode(max_output_tokens: number): Post;
  /** The request with which the provider counts this one's input, free of charge. */
  encodeCount?: () => Post;
}

/** The side of a format that faces an agent. Its checks throw plain errors, which name what is at fault. */
export interface AgentFormat<Request = unknown> {
  /** Admits only what is known to keep the provider off the web, away from stored data, and at the listed price. */
  parse(json: unknown, url: string): { request: Request; streamed: boolean };
  /** Takes out each tool that is not allowed or that the provider would run itself, and returns their names. */
  narrow(request: Request, allowed: string[]): string[];
  read(request: Request): Conversation;
  writer(request: Request, id: string, now_ms: number): ReplyWriter;
  countReply(input_tokens: number): object;
  errorReply(status: number, message: string): object;
}

/** The side of a format that faces a provider. */
export interface ProviderFormat<Request = unknown> {
  /** The start of every path. */
  version: string;
  headers(key: string, agentHeaders: IncomingHttpHeaders): Record<string, string>;
  /** Always asks for a stream, from which a whole reply can be made as well. */
  write(conversation: Conversation, backend: Backend): Request;
  /** Forces the backend's model, and an output limit. */
  prepare(request: Request, backend: Backend): Outbound;
  decoder: Decoder;
}

/** Both sides, so that a request can pass through. */
export interface WireFormat<Request> extends AgentFormat<Request>, ProviderFormat<Request> {
  /** The usage in a reply that was not streamed. */
  usageOf(reply: unknown): Usage | undefined;
}
