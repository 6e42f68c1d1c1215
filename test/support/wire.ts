import { admit, apiUrl, backendOf, headersFor, routeOf, type AdmittedRequest } from '@harness/model-wire';
import { createParser } from 'eventsource-parser';

export const MODELS = {
  anthropic: 'anthropic/claude-sonnet-4-6',
  openai: 'openai/gpt-5.5',
  google: 'google/gemini-3.1-pro-preview',
  compatible: 'compatible/local',
};

export const URLS = {
  anthropic: '/v1/messages',
  responses: '/v1/responses',
  gemini: '/v1beta/models/alias:streamGenerateContent?alt=sse',
};

/** Admits a request as the proxy does. */
export function admitted(url: string, body: object | string, model = MODELS.anthropic, tools = ['read', 'write']) {
  const json = typeof body === 'string' ? body : JSON.stringify(body);
  return admit(routeOf('POST', url), Buffer.from(json), backendOf(model, {}), tools);
}

/** The JSON that the provider gets. */
export function bodyOf(request: AdmittedRequest, limit = request.worst.output_tokens) {
  return JSON.parse(request.encode(limit).body.toString());
}

/** Feeds a provider's reply through, and gives all that the agent gets. */
export function piped(request: AdmittedRequest, ...chunks: (string | Buffer)[]) {
  const pipe = request.pipe('test', 0);
  const early = chunks.map((chunk) => pipe.feed(Buffer.from(chunk))).join('');
  const ending = pipe.end();
  return { pipe, ending, text: early + ('body' in ending ? ending.body : '') };
}

export function eventsIn(stream: string): any[] {
  const events: unknown[] = [];
  createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) }).feed(stream);
  return events;
}

/** Sends a request to the scripted model, and gives the bytes of its reply. */
export async function askProvider(server: { url: string; key: string }, model: string, request: AdmittedRequest) {
  const { provider } = backendOf(model, {});
  const { path, body } = request.encode(request.worst.output_tokens);
  const headers = headersFor(provider, server.key, {});
  const response = await fetch(apiUrl(provider, server.url) + path, { method: 'POST', headers, body });
  if (!response.ok) throw new Error(await response.text());
  return Buffer.from(await response.arrayBuffer());
}
