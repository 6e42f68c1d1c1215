import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { anthropic } from './anthropic/index.js';
import { chat } from './chat/index.js';
import { gemini } from './gemini/index.js';
import { ApiError } from './provider.js';
import { responses } from './responses/index.js';
import type { ModelRequest, Script } from './script.js';
import { sendError, serve } from './serve.js';

export * from './script.js';

const PROVIDERS = [anthropic, responses, gemini, chat];

export interface ScriptedModel {
  /** The base URL for Anthropic and Gemini clients. OpenAI's clients take it with `/v1`. */
  url: string;
  key: string;
  /** Every request that reached the script, in order of arrival. */
  requests: ModelRequest[];
  /** The reason for each request that was refused before it reached the script, or at which the script threw. */
  refusals: string[];
  close(): Promise<void>;
}

/** Every model provider, on one loopback port. It refuses what the real ones refuse, and lets a script answer the rest. */
export async function startScriptedModel(options: { key?: string; script: Script }): Promise<ScriptedModel> {
  const { key = 'sk-ant-scripted-model-key', script } = options;
  const requests: ModelRequest[] = [];
  const refusals: string[] = [];
  const recording: Script = (request) => {
    requests.push(request);
    return script(request);
  };
  const server = createServer((request, response) => {
    const provider = PROVIDERS.find(({ route }) => route.test(request.url ?? '')) ?? anthropic;
    serve(request, response, { provider, key, script: recording }).catch((error: unknown) => {
      // Clients do not retry a 400, so a broken script fails its test at once.
      const refusal = error instanceof ApiError ? error : new ApiError(400, `The script failed: ${String(error)}`);
      refusals.push(refusal.message);
      if (response.headersSent) response.destroy();
      else sendError(response, provider, refusal);
    });
  });
  // An idle connection stays open, so that no client races the server's closing of it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    key,
    requests,
    refusals,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
