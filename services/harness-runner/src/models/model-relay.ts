import { once } from 'node:events';
import {
  createServer,
  request,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import { pipeline } from 'node:stream/promises';
import { failureOf, HarnessError, proxyHeaders, type BudgetOperation, type ProxyRefusal } from '@harness/contracts';
import { errorFor, MAX_REQUEST_BYTES, routeOf } from '@harness/model-wire';
import { callerGone } from '@harness/platform';
import pRetry from 'p-retry';
import readBody from 'raw-body';

const PROXY_PATIENCE_MS = 600_000;
const MAX_REQUESTS_AT_ONCE = 32;

/** The turn that a model request is made in. */
export interface Spender {
  /** Runs one request, once the turn may go on. */
  spend(send: () => Promise<void>): Promise<void>;
  /** Asks the user to raise a limit. Rejects unless they do. */
  askForMore(shortfall: BudgetOperation): Promise<void>;
  refused(refusal: ProxyRefusal): void;
}

interface ModelRequest {
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  signal: AbortSignal;
}

/**
 * The HTTP server that an agent takes for its provider. It stamps each request with the run that it came from, and
 * holds it while the proxy is away or the user decides on more budget.
 */
export class ModelRelay {
  readonly server: Server;
  private underWay = 0;

  constructor(
    private readonly proxy: URL,
    private readonly claim: { run: string; epoch: number },
    private readonly spender: () => Spender | undefined,
  ) {
    this.server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, response) => {
      this.underWay++;
      this.serve(incoming, response)
        .catch((error: unknown) => refuse(incoming, response, error))
        .finally(() => this.underWay--)
        .catch(() => {});
    });
  }

  /** Sends one request of the current turn, and hands the proxy's reply to `read`. */
  async forward(
    sent: ModelRequest,
    read: (reply: IncomingMessage) => Promise<void>,
    spender = this.requireSpender(),
  ): Promise<void> {
    await spender.spend(async () => {
      for (;;) {
        const reply = await this.post(sent);
        const header = reply.headers[proxyHeaders.refusal];
        const refusal: ProxyRefusal | undefined = header ? JSON.parse(decodeURIComponent(String(header))) : undefined;
        if (!refusal?.shortfall) {
          if (refusal) spender.refused(refusal);
          return read(reply);
        }
        reply.resume();
        await spender.askForMore(refusal.shortfall);
      }
    });
  }

  private requireSpender(): Spender {
    const spender = this.spender();
    if (spender) return spender;
    throw new HarnessError('wrong_state', 'The model can be reached only during a turn.');
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url } = routeOf(incoming.method, incoming.url ?? '');
    const spender = this.requireSpender();
    if (this.underWay > MAX_REQUESTS_AT_ONCE) throw new HarnessError('queue_full', 'Too many model requests at once.');

    const gone = callerGone(response);
    const limit = MAX_REQUEST_BYTES;
    const body = await readBody(incoming, { limit, length: incoming.headers['content-length'] }).catch(() => {
      throw new HarnessError('too_large', `A request can have at most ${limit} bytes.`);
    });

    const passOn = (reply: IncomingMessage): Promise<void> => {
      const { [proxyHeaders.refusal]: _refusal, connection: _own, 'keep-alive': _too, ...headers } = reply.headers;
      return pipeline(reply, response.writeHead(reply.statusCode ?? 502, headers));
    };
    await this.forward({ url, headers: incoming.headers, body, signal: gone }, passOn, spender);
  }

  private post({ url: path, headers: given, body, signal }: ModelRequest): Promise<IncomingMessage> {
    const headers = {
      ...Object.fromEntries(Object.entries(given).filter(([name]) => name.startsWith('anthropic-'))),
      'content-type': 'application/json',
      authorization: `Bearer ${this.proxy.password}`,
      [proxyHeaders.run]: this.claim.run,
      [proxyHeaders.epoch]: this.claim.epoch,
    };
    const send = async (): Promise<IncomingMessage> => {
      const sent = request(this.proxy.origin, { path, method: 'POST', headers, signal, timeout: 0 });
      // A failure after the reply has begun shows on the reply.
      const [reply] = await once(sent.on('error', () => {}).end(body), 'response');
      return reply;
    };
    return pRetry(send, {
      retries: Infinity,
      maxRetryTime: PROXY_PATIENCE_MS,
      minTimeout: 50,
      maxTimeout: 500,
      signal,
    });
  }
}

function refuse(incoming: IncomingMessage, response: ServerResponse, error: unknown): void {
  if (response.headersSent) return void response.destroy();
  const { status, body } = errorFor(incoming.url ?? '', failureOf(error, 'unavailable'));
  // The rest of the body is read and dropped, or a client that is still sending would never see the reply.
  incoming.resume();
  response.writeHead(status, { 'content-type': 'application/json' }).end(body);
}
