import { Bus } from '@harness/bus';
import type { Arguments, Output } from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { Injectable } from '@nestjs/common';
import { requestKey, type Call } from './commands.service.js';

const PATIENCE_MS = 10_000;
/** Longer than a server may take to start, and shorter than a client waits. */
const ADD_PATIENCE_MS = 50_000;

/** These go to the runner as queries, which nothing stores, because a connector holds credentials. */
@Injectable()
export class ConnectorOperations {
  constructor(
    private readonly bus: Bus,
    private readonly store: EventStore,
  ) {}

  async add(args: Arguments<'add_connector'>, call: Call): Promise<Output<'add_connector'>> {
    const request = requestKey(call, 'connector.add', args);
    const { document, ...source } = { document: undefined, ...args.source };
    // A document is too large for the bus, and is no secret.
    const document_blob = document === undefined ? undefined : await this.store.putBlob(Buffer.from(document));
    return this.bus.query('runner.add_connector', { ...args, source, document_blob, request }, ADD_PATIENCE_MS);
  }

  remove(args: Arguments<'remove_connector'>, call: Call): Promise<Output<'remove_connector'>> {
    const request = requestKey(call, 'connector.remove', args);
    return this.bus.query('runner.remove_connector', { ...args, request }, PATIENCE_MS);
  }

  search(args: Arguments<'search_connectors'>): Promise<Output<'search_connectors'>> {
    return this.bus.query('runner.search_connectors', args, PATIENCE_MS);
  }

  list(): Promise<Output<'list_connectors'>> {
    return this.bus.query('runner.list_connectors', {}, PATIENCE_MS);
  }
}
