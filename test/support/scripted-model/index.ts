import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ApiError, sendError } from './anthropic/errors.js';
import { serveAnthropic } from './anthropic/serve.js';
import type { ModelRequest, Script } from './script.js';

export * from './script.js';

export interface ScriptedModel {
  url: string;
  key: string;
  /** Every request that reached the script, in order of arrival. */
  requests: ModelRequest[];
  /** The reason for each request that was refused before it reached the script, or at which the script threw. */
  refusals: string[];
  close(): Promise<void>;
}

/** A model provider on loopback. It refuses what the real one refuses, and lets a script answer the rest. */
export async function startScriptedModel(options: { key?: string; script: Script }): Promise<ScriptedModel> {
  const { key = 'sk-ant-scripted-model-key', script } = options;
  const requests: ModelRequest[] = [];
  const refusals: string[] = [];
  const recording: Script = (request) => {
    requests.push(request);
    return script(request);
  };
  const server = createServer((request, response) => {
    serveAnthropic(request, response, key, recording).catch((error: unknown) => {
      // Clients do not retry a 400, so a broken script fails its test at once.
      const refusal = error instanceof ApiError ? error : new ApiError(400, `The script failed: ${String(error)}`);
      refusals.push(refusal.message);
      if (response.headersSent) response.destroy();
      else sendError(response, refusal);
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
