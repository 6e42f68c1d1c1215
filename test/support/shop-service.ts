import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export const SHOP_KEY = 'shop-key-canary-7f3a91';

export const SHOP_DOCUMENT = `openapi: 3.0.3
info: { title: Shop, version: '1' }
servers: [{ url: /v1 }]
paths:
  /orders:
    get:
      operationId: listOrders
      summary: Lists a customer's orders
      parameters:
        - { name: customer, in: query, schema: { type: string } }
      responses:
        200:
          description: The orders
          content:
            application/json:
              schema: { type: array, items: { $ref: '#/components/schemas/Order' } }
    post:
      operationId: createOrder
      summary: Places an order
      parameters:
        - { name: Idempotency-Key, in: header, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Order' }
      responses:
        201: { description: Placed }
components:
  schemas:
    Order:
      type: object
      required: [id, customer, total]
      properties:
        id: { type: integer, readOnly: true }
        customer: { type: string }
        total: { type: number, minimum: 0, exclusiveMinimum: true }
        replaces: { nullable: true, allOf: [{ $ref: '#/components/schemas/Order' }] }
`;

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface LocalService {
  url: string;
  requests: Received[];
  close(): void;
}

/** Serves on loopback and keeps each request. What `answer` returns is sent as JSON, unless it has replied itself. */
export async function serve(answer: (request: Received, response: ServerResponse) => unknown): Promise<LocalService> {
  const requests: Received[] = [];
  const handle = async (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    requests.push(request);
    const value = await answer(request, response);
    if (!response.headersSent) response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
  };
  const server = createServer((incoming, response) => void handle(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, close: () => server.close().closeAllConnections() };
}

/** The service that `SHOP_DOCUMENT` describes. It has the document at /openapi.yaml, and echoes its key. */
export function startShop(): Promise<LocalService> {
  const orders = [
    { id: 1, customer: 'Ada', total: 30 },
    { id: 2, customer: 'Grace', total: 5 },
    { id: 3, customer: 'Ada', total: 12 },
  ];
  return serve(({ method, url, headers, body }, response) => {
    if (url === '/openapi.yaml') return response.end(SHOP_DOCUMENT);
    if (headers.authorization !== `Bearer ${SHOP_KEY}`) return response.writeHead(401).end('Who are you?');
    if (method === 'POST') return { id: 4, ...JSON.parse(body), placed_with: headers.authorization };
    const customer = new URLSearchParams(url.split('?')[1]).get('customer');
    return orders.filter((order) => customer === null || order.customer === customer);
  });
}
