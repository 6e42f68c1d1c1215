export interface HttpRequest {
  method: string;
  /** From the host's root, with its query. */
  path: string;
  /** JSON text. */
  body?: string;
  timeoutMs: number;
}

export interface HttpReply {
  status: number;
  bytes: Uint8Array;
}

/** How a client reaches its host. It knows the address and the credential, and nothing of the API. */
export interface Transport {
  /** Resolves on any status. Rejects with a `HarnessError` only if it is sure that nothing was sent. */
  request(request: HttpRequest): Promise<HttpReply>;
  /** Holds a WebSocket open until it closes, fails or `signal` aborts, and then resolves. */
  listen(path: string, onMessage: (text: string) => void, signal: AbortSignal): Promise<void>;
}
