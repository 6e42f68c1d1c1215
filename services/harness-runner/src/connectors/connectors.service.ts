import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connector, Definition } from '@harness/connectors';
import {
  HarnessError,
  MAX_OPENAPI_BYTES,
  type ArgsOf,
  type ConnectorSummary,
  type RequestKey,
} from '@harness/contracts';
import { EventStore } from '@harness/event-store';
import { KeyedMutex, syncDirectory, writePrivateFile, type Log, type Settings } from '@harness/platform';
import { InjectLog, InjectSettings } from '@harness/service';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { LRUCache } from 'lru-cache';

const MAX_CONNECTORS = 100;
const REMEMBERED_REQUESTS = 1000;
const FILE_NAME = /^(\w+)\.json$/;

/** A host with no connector never loads the MCP client. */
const library = (): Promise<typeof import('@harness/connectors')> => import('@harness/connectors');

/**
 * The host's connectors. Each is one owner-only file that holds its credentials and its methods, and nothing of that
 * file reaches the event store. The files are the truth, so replicas that share a home agree.
 */
@Injectable()
export class ConnectorsService implements OnModuleDestroy {
  private readonly directory: string;
  private readonly loaded = new Map<string, { stamp: string; connector: Connector }>();
  private readonly turns = new KeyedMutex();
  /** A query is sent again while its answer is slow, and a repeat must join the first. */
  private readonly changes = new LRUCache<string, { digest: string; result: Promise<ConnectorSummary> }>({
    max: REMEMBERED_REQUESTS,
  });

  constructor(
    private readonly store: EventStore,
    @InjectSettings() settings: Settings,
    @InjectLog() private readonly log: Log,
  ) {
    this.directory = join(settings.home, 'connectors');
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([...this.loaded.values()].map(({ connector }) => connector.close()));
  }

  /** By name. A connector stays the same object for as long as its file is unchanged. */
  all(): Promise<Connector[]> {
    return this.turns.run(this.directory, async () => {
      const names = await this.names();
      for (const name of this.loaded.keys()) if (!names.includes(name)) this.unload(name);
      const found: Connector[] = [];
      for (const name of names) {
        // The error is left out of the log, since one about JSON quotes the file.
        const connector = await this.load(name).catch(() => this.log.warn({ name }, 'a connector cannot be read'));
        if (connector) found.push(connector);
      }
      return found;
    });
  }

  add({
    name: given,
    source,
    document_blob,
    replace,
    request,
  }: ArgsOf<'runner.add_connector'>): Promise<ConnectorSummary> {
    return this.change(given, request, async (name, names) => {
      if (names.includes(name) && !replace)
        throw new HarnessError('conflict', `There is a connector ${name} already. Add --replace, or use another name.`);
      if (!names.includes(name) && names.length >= MAX_CONNECTORS)
        throw new HarnessError('too_large', `A host has at most ${MAX_CONNECTORS} connectors. Remove one first.`);
      const blob = document_blob && (await this.store.readBlob(document_blob, 0, 3 * MAX_OPENAPI_BYTES));
      const whole = blob ? { ...source, document: blob.bytes.toString() } : source;
      const definition = await (await library()).discover(name, whole);
      await mkdir(this.directory, { recursive: true, mode: 0o700 });
      await writePrivateFile(this.fileOf(name), JSON.stringify(definition));
      return this.summaryOf(name);
    });
  }

  remove({ name: given, request }: ArgsOf<'runner.remove_connector'>): Promise<ConnectorSummary> {
    return this.change(given, request, async (name) => {
      const summary = await this.summaryOf(name);
      await rm(this.fileOf(name));
      await syncDirectory(this.directory);
      await this.all();
      return summary;
    });
  }

  private async change(
    given: string,
    { id, digest }: RequestKey,
    job: (name: string, names: string[]) => Promise<ConnectorSummary>,
  ): Promise<ConnectorSummary> {
    const name = (await library()).connectorName(given);
    const first = this.changes.get(id) ?? {
      digest,
      result: this.turns.run(name, async () => job(name, await this.names())),
    };
    if (first.digest !== digest)
      throw new HarnessError('request_id_reused', 'That request id was used for something else. Use a new one.');
    this.changes.set(id, first);
    return first.result;
  }

  private async summaryOf(name: string): Promise<ConnectorSummary> {
    const connector = (await this.all()).find((each) => each.name === name);
    if (connector) return connector.summary();
    throw new HarnessError('not_found', `There is no connector ${name}. See \`harness connector list\`.`);
  }

  private async names(): Promise<string[]> {
    const files = await readdir(this.directory).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return [];
      throw error;
    });
    return files.flatMap((file) => FILE_NAME.exec(file)?.[1] ?? []).sort();
  }

  private async load(name: string): Promise<Connector> {
    const { ino, mtimeMs } = await stat(this.fileOf(name));
    const stamp = `${ino} ${mtimeMs}`;
    const known = this.loaded.get(name);
    if (known?.stamp === stamp) return known.connector;
    this.unload(name);
    const definition = JSON.parse(await readFile(this.fileOf(name), 'utf8')) as Definition;
    const connector = new (await library()).Connector(definition);
    this.loaded.set(name, { stamp, connector });
    return connector;
  }

  private unload(name: string): void {
    void this.loaded.get(name)?.connector.close();
    this.loaded.delete(name);
  }

  private fileOf(name: string): string {
    return join(this.directory, `${name}.json`);
  }
}
