import { setTimeout as delay } from 'node:timers/promises';
import { HarnessError, messageOf, type Readiness } from '@harness/contracts';
import { periodically, type Log, type Settings } from '@harness/platform';
import { NATIVE, readinessOf, Registry, VerifiedBundles, type Proof, type Runtime } from '@harness/runtimes';
import { createExecutor, proveExecutor, type Executor } from '@harness/sandbox';
import { InjectLog, InjectSettings } from '@harness/service';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';

/** How soon a runner that failed a probe notices that the cause is gone. */
const RETRY_MS = 15_000;
/** A caller gives up a little after this. */
const PROOF_PATIENCE_MS = 6000;

/** What this runner can take on: nothing until its executor is proven, and then the runtimes whose bundles verify. */
@Injectable()
export class ReadinessService implements OnModuleDestroy {
  readonly registry = new Registry([]);
  readonly executor: Executor;
  readonly bundles: VerifiedBundles;
  private readonly registryProblem?: string;
  private readonly stopRetrying: () => void;
  private proof?: Proof;
  private proving?: Promise<Proof>;

  constructor(
    @InjectSettings() private readonly settings: Settings,
    @InjectLog() private readonly log: Log,
  ) {
    try {
      this.registry = Registry.load(settings.registry);
    } catch (error) {
      this.registryProblem = `${messageOf(error)} Restart the host once it is mended.`;
    }
    this.executor = createExecutor(settings);
    this.bundles = new VerifiedBundles(settings.runtime_root);
    this.stopRetrying = periodically('the probes', RETRY_MS, log, () => this.prove().then(() => {}));
    // A bundle that has to be read whole is read now, and not when its first task comes.
    void Promise.allSettled(this.registry.runtimes.map((runtime) => this.bundles.check(runtime)));
  }

  async onModuleDestroy(): Promise<void> {
    this.stopRetrying();
    await Promise.race([this.proving, delay(PROOF_PATIENCE_MS)]);
  }

  /** Tries again any probes that have failed, so that it shows a repair at once. */
  async report(): Promise<Readiness> {
    return readinessOf(this.registry, await this.inTime(this.prove()), this.settings);
  }

  /** Throws `not_ready`, with the probe's name and its cause, or `unavailable` before the first result. */
  requireProof(): void {
    if (!this.proof) throw stillProving();
    if (this.proof.problem) throw new HarnessError('not_ready', this.proof.problem);
  }

  /** For a task that has no session yet. Throws whatever would keep its agent from starting. The native one has no bundle. */
  async admit(agent: string): Promise<Runtime | undefined> {
    if (!this.proof) await this.inTime(this.prove());
    this.requireProof();
    if (agent === NATIVE.id) return undefined;
    const runtime = this.registry.find(agent);
    await this.bundles.check(runtime);
    return runtime;
  }

  /** For a run, which can wait for the probes for as long as they take. */
  async whenProven(): Promise<void> {
    if (!this.proof) await this.prove();
    this.requireProof();
  }

  private prove(): Promise<Proof> {
    if (this.proof && !this.proof.problem) return Promise.resolve(this.proof);
    return (this.proving ??= proveExecutor(this.executor, this.settings).then((found) => {
      const problem = this.registryProblem ?? found.problem;
      if (problem && problem !== this.proof?.problem) this.log.error(problem);
      this.proving = undefined;
      return (this.proof = { ...found, problem });
    }));
  }

  private async inTime(proving: Promise<Proof>): Promise<Proof> {
    const proof = (await Promise.race([proving, delay(PROOF_PATIENCE_MS, undefined, { ref: false })])) ?? this.proof;
    if (!proof) throw stillProving();
    return proof;
  }
}

function stillProving(): HarnessError {
  return new HarnessError('unavailable', 'The harness-runner is still proving its sandbox. Try again in a moment.');
}
