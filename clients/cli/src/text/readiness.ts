import { visibleLine } from '@harness/client';
import type { Readiness } from '@harness/contracts';
import { paint, table } from './style.js';

const DIGEST_CHARS = 'sha256:'.length + 12;
const COLOURS = { ok: 'green', warning: 'yellow', failed: 'red' } as const;

export interface Check {
  name: string;
  status: keyof typeof COLOURS;
  detail?: string;
}

const sentence = (text: string): string => visibleLine(text.replace(/\s*\n\s*/g, ' '));

export function runtimesText({ runtimes, problem, host_running }: Readiness & { host_running: boolean }): string {
  const rows = runtimes.map(({ id, version, digest, backend_model, model_frozen, wire_alias, status }) => [
    id,
    version,
    digest?.slice(0, DIGEST_CHARS) ?? '-',
    model_frozen ? `${backend_model} (frozen)` : backend_model,
    wire_alias,
    status.replaceAll('_', ' '),
  ]);
  const notes = new Set([
    problem,
    ...runtimes.map((runtime) => runtime.problem),
    host_running ? undefined : 'No host is running. This is what one would find if it started now.',
  ]);
  const below = [...notes].flatMap((note) => (note ? sentence(note) : [])).join('\n');
  return `${table(['RUNTIME', 'VERSION', 'DIGEST', 'BACKEND MODEL', 'WIRE ALIAS', 'READINESS'], rows)}\n\n${below}`.trimEnd();
}

export function checksText(checks: Check[]): string {
  const lines = checks.map(
    ({ name, status, detail }) =>
      `${paint(COLOURS[status], status.padEnd(8))} ${visibleLine(name)}${detail ? ` - ${sentence(detail)}` : ''}`,
  );
  const failed = checks.filter(({ status }) => status === 'failed').length;
  return `${lines.join('\n')}\n\n${failed > 0 ? `Failed: ${failed} of ${checks.length} checks.` : 'No check failed.'}`;
}
