import type { IncomingHttpHeaders } from 'node:http';
import type { Failure } from '@harness/contracts';

/** Each token is in exactly one class. */
export interface Usage {
  /** Input that was neither read from the cache nor written to it. */
  input_tokens: number;
  /** Written for five minutes. */
  cache_write_tokens: number;
  cache_write_1h_tokens: number;
  cache_read_tokens: number;
  output_tokens: number;
}

export interface AdmittedRequest {
  streamed: boolean;
  dropped_tools: string[];
  /** An upper bound on input, all in the dearest class that the request can be billed at, and its `max_tokens`. */
  worst: Usage;
  /** The lowest useful `max_tokens`: a floor above the thinking budget, and never above the request's own. */
  min_output_tokens: number;
  /** The body to send. */
  encode(max_tokens?: number): Buffer;
  /** The body with which the provider counts this request's input, free of charge. */
  encodeCount(): Buffer;
}

/** Watches the bytes of a successful reply go by. It never throws. */
export interface Meter {
  feed(chunk: Buffer): void;
  /** Known as soon as the provider has said it. Its `output_tokens` is 0. */
  readonly input: Usage | undefined;
  /** Call at the end. Undefined unless the provider's final usage was seen. */
  final(): Usage | undefined;
  /** The reply is whole, or the provider ended it with an error event. */
  readonly ended: boolean;
  /**
   * At least the output tokens that have gone by. It counts bytes, so cap it at `max_tokens`.
   * Thinking that the provider hides is counted only when its signature arrives.
   */
  readonly output_seen: number;
}

export interface ProviderError {
  failure: Failure;
  retryable: boolean;
  retry_after_ms?: number;
}

/** All that the model proxy needs to know of one wire format. */
export interface WireFormat {
  max_request_bytes: number;
  /**
   * Checks an agent's request for a reply or a token count. Forces `model`, the provider's own name for it, and drops
   * each tool that is not in `tools`. Throws `too_large` or `invalid_input`.
   */
  admit(body: Buffer, options: { model: string; tools: string[] }): AdmittedRequest;
  /** All the headers to send to the provider. */
  headers(agentHeaders: IncomingHttpHeaders, key: string): Record<string, string>;
  /** A failure as the agent's client expects it. */
  error(failure: Failure): { status: number; body: string };
  /** Ends a stream that was cut, at any byte, with an error that the agent will retry. */
  streamError(message: string): string;
  readError(status: number, headers: IncomingHttpHeaders, body: string): ProviderError;
  meter(streamed: boolean): Meter;
}
