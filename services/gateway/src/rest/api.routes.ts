import { API_PREFIX, operations, routes, type OperationName, type Route } from '@harness/contracts';
import { callerGone } from '@harness/platform';
import { Injectable } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import type { z } from 'zod';
import { OperationsService } from '../operations/operations.service.js';

/** A query holds only text. Where the operation wants a number or a flag, the text is read as one. */
function typedQuery({ shape }: z.ZodObject, query: unknown): object {
  const typed = Object.entries(query as Record<string, string>).map(([key, text]) => {
    const literal = /^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/.test(text);
    return [key, literal && Object.hasOwn(shape, key) && !shape[key].safeParse(text).success ? JSON.parse(text) : text];
  });
  return Object.fromEntries(typed);
}

/** Serves each operation at the route that the contract gives it. */
@Injectable()
export class ApiRoutes {
  constructor(private readonly operations: OperationsService) {}

  register(fastify: FastifyInstance): void {
    for (const name of Object.keys(routes) as OperationName[]) {
      const { method, path, role, max_body_bytes }: Route = routes[name];
      fastify.route({
        method,
        url: API_PREFIX + path,
        config: { role },
        bodyLimit: max_body_bytes,
        handler: ({ query, body, params, caller }, reply) => {
          const input = { ...typedQuery(operations[name].input, query), ...(body as object), ...(params as object) };
          return this.operations.invoke(name, input, { caller, signal: callerGone(reply.raw) });
        },
      });
    }
  }
}
