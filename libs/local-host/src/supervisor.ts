import { messageOf } from '@harness/contracts';
import type { Settings } from '@harness/platform';
import { freePort } from './free-port.js';
import { untilHealthy } from './health.js';
import { removeRecord, writeRecord, type HostRecord } from './home.js';
import type { LogFile } from './log-file.js';
import { privateNats } from './nats.js';
import { privatePostgres } from './postgres.js';
import { generatePassword, type PrivateServer } from './private-server.js';
import { urlOf } from './public-port.js';
import { environmentOf } from './service-environment.js';
import { migrate, PROCESS_NAMES, SERVICE_NAMES, serviceProgram } from './services.js';
import { Supervised, type Program } from './supervised.js';

/** The runner needs the other services to report its runs' ends, and they need the servers. */
const STOP_ORDER = [['harness-runner'], ['gateway', 'session', 'approval', 'budget'], ['nats', 'postgres']];

/** The processes of one host, in a home that the caller has claimed. */
export class Supervisor {
  private readonly running = new Map<string, Supervised>();
  private stopping = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: LogFile,
  ) {}

  /** Starts everything at once, and resolves when the host can take a task. `stop` must follow a failure too. */
  async start(): Promise<HostRecord> {
    const { settings } = this;
    const { home } = settings;
    const addresses = {
      database_url: settings.database_url ?? this.serve(await privatePostgres(home)),
      nats_url: settings.nats_url ?? this.serve(await privateNats(home)),
      proxy_url: settings.proxy_url ?? `http://harness:${generatePassword()}@127.0.0.1:${await freePort()}`,
    };
    const env = (name: string): NodeJS.ProcessEnv => environmentOf(name, settings, addresses, process.env);
    for (const name of SERVICE_NAMES) this.supervise(serviceProgram(name, home, env(name)));

    const becomeReady = async (): Promise<void> => {
      await this.running.get('postgres')?.ready;
      await migrate(home, env('migrate'));
      await untilHealthy(home, urlOf(settings), () => this.stopping);
    };
    await Promise.race([becomeReady(), ...[...this.running.values()].map(({ failed }) => failed)]);
    return this.record();
  }

  async stop(): Promise<void> {
    this.stopping = true;
    for (const names of STOP_ORDER) await Promise.all(names.map(async (name) => this.running.get(name)?.stop()));
    await removeRecord(this.settings.home);
  }

  private serve(server: PrivateServer): string {
    this.supervise(server);
    return server.url;
  }

  private supervise(program: Program): void {
    if (!this.stopping) this.running.set(program.name, new Supervised(program, () => this.updateRecord()));
  }

  private record(): HostRecord {
    const processes = PROCESS_NAMES.flatMap((name) => {
      const pid = this.running.get(name)?.pid;
      return pid ? [{ name, pid }] : [];
    });
    return { url: urlOf(this.settings), pid: process.pid, registry: this.settings.registry, processes };
  }

  private updateRecord(): void {
    try {
      writeRecord(this.settings.home, this.record());
    } catch (error) {
      this.log.note(`could not write host.json: ${messageOf(error)}`);
    }
  }
}
