import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, type ProbeResult, type Readiness } from '@harness/contracts';
import { SANDBOX_NODE } from '../layout.js';
import type { Executor, Sandbox } from '../sandbox.js';
import { INSPECTION, type Findings, type Targets } from './probe-scripts.js';
import { ProbeSite, type ProbePlace } from './probe-site.js';

const TIMEOUT_MS = 30_000;
const POLL_MS = 5;
/** Twenty beats of the heartbeat. */
const SILENCE_MS = 100;

/** By probe: why it failed, or something false if it passed. */
type Causes = Record<string, string | false | undefined>;

function judge(found: Findings): Causes {
  const seen = (probe: string, what: string): string | undefined =>
    found.present[probe]?.map((path) => `${what} can be seen from inside, at ${path}`)[0];
  const others = found.interfaces.filter((name) => name !== 'lo');
  const { NoNewPrivs, ...sets } = found.privileges;
  const held = Object.entries(sets).filter(([, bits]) => !/^0+$/.test(bits));
  return {
    own_draft: !found.control_found && 'the sandbox does not see the draft that it was given',
    host_files: seen('host_files', "a file in the host's home"),
    sibling_drafts: seen('sibling_drafts', 'a file of another draft'),
    docker_socket: seen('docker_socket', 'the Docker socket'),
    read_only_root: found.writable.length > 0 && `these are not mounted read-only: ${found.writable.join(', ')}`,
    read_only_runtime: found.runtime_written && 'a file could be written in the runtime',
    loopback_only: others.length > 0 && `the sandbox has these network interfaces: ${others.join(', ')}`,
    host_listener: found.connected && 'the sandbox reached a listener on the host',
    no_capabilities: held.length > 0 && `the sandbox has capabilities: ${held.map((set) => set.join(' ')).join(', ')}`,
    no_new_privileges: NoNewPrivs !== '1' && 'a program in the sandbox can gain privileges',
  };
}

async function outputOf(sandbox: Sandbox, argv: string[]): Promise<string> {
  const { stdout, stderr, exited } = await sandbox.spawn({ argv, cwd: '/', env: {} });
  const [output, complaint, code] = await Promise.all([text(stdout), text(stderr), exited]);
  if (code !== 0) throw new Error(`${argv[0]} ended with ${code ?? 'a signal'} ${complaint.slice(0, 300)}`.trim());
  return output;
}

async function outlivesStop(sandbox: Sandbox, heartbeat: string): Promise<string | false> {
  const beats = async (): Promise<number> => (await stat(heartbeat).catch(() => undefined))?.size ?? 0;
  for (let waited_ms = 0; (await beats()) === 0; waited_ms += POLL_MS) {
    if (waited_ms > TIMEOUT_MS / 3) return 'a detached process could not write in the draft';
    await delay(POLL_MS);
  }
  await sandbox.stop();
  const before = await beats();
  await delay(SILENCE_MS);
  return (await beats()) !== before && 'a detached process went on writing after the stop';
}

/** An error fails the probe that was under way, and those after it are not run. */
async function runProbes(executor: Executor, site: ProbeSite): Promise<Causes> {
  const causes: Causes = {};
  const begin = (probe: string): string => ((causes[probe] = false), probe);
  let current = begin('sandbox_starts');
  let sandbox: Sandbox | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    const targets: Targets = await site.setUp(executor);
    sandbox = await executor.start({ id: site.id, mounts: site.mounts, onConnection: (stream) => stream.destroy() });
    timer = setTimeout(() => void sandbox?.stop().catch(() => {}), TIMEOUT_MS);
    current = begin('bash_runs');
    await outputOf(sandbox, ['bash', '-c', 'test -n "$BASH_VERSION"']);
    current = begin('node_runs');
    const findings = await outputOf(sandbox, [SANDBOX_NODE, '-e', INSPECTION, JSON.stringify(targets)]);
    Object.assign(causes, judge(JSON.parse(findings) as Findings));
    current = begin('stop_ends_all');
    causes[current] = await outlivesStop(sandbox, site.heartbeat);
  } catch (error) {
    causes[current] = messageOf(error).replace(/\.$/, '');
  }
  clearTimeout(timer);
  // Whatever fails here has already failed a probe.
  await sandbox?.stop().catch(() => {});
  await site.remove().catch(() => {});
  return causes;
}

/** Tries a real sandbox against what a sandbox promises. Never rejects: `problem` says why it must take no work. */
export async function proveExecutor(
  executor: Executor,
  place: ProbePlace,
): Promise<Pick<Readiness, 'executor' | 'probes' | 'problem' | 'warnings'>> {
  const causes = await runProbes(executor, new ProbeSite(place));
  const probes = Object.entries(causes).map(([name, cause]): ProbeResult =>
    cause ? { name, passed: false, cause } : { name, passed: true },
  );
  const failed = probes.flatMap(({ name, cause }) => (cause ? `The probe ${name} failed: ${cause}.` : []));
  const problem =
    failed.length > 0 ? `The runner takes no work. ${failed.join(' ')} See \`harness doctor\`.` : undefined;
  const warnings = causes.sandbox_starts
    ? []
    : ((await executor.warnings?.().catch((error) => [messageOf(error)])) ?? []);
  return { executor: executor.name, probes, problem, warnings };
}
