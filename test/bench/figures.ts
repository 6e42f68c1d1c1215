import { createRequire } from 'node:module';
import { packagePath } from '@harness/platform';

export interface Figure {
  figure: string;
  unit: string;
  ours: number;
  peer: number;
  peer_name: string;
  times_better: number;
}

const rounded = (value: number): number => Number(value.toPrecision(3));

/** A rate is better when higher, and a time when lower. */
export function figure(name: string, unit: string, ours: number, peer: number, peer_name: string): Figure {
  const times_better = rounded(unit.endsWith('/s') ? ours / peer : peer / ours);
  return { figure: name, unit, ours: rounded(ours), peer: rounded(peer), peer_name, times_better };
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))]!;
}

export async function timed(job: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

/** Measures the contenders in turn, round after round, so that all meet the same machine. The first rounds warm up. */
export async function inRounds<Name extends string>(
  { warm_up, rounds }: { warm_up: number; rounds: number },
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(contenders) as Name[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  for (let round = -warm_up; round < rounds; round++) {
    for (const name of names) {
      const sample = await contenders[name]();
      if (round >= 0) samples[name].push(sample);
    }
  }
  return samples;
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

/** Runs `job` in so many loops at once for a while, and gives how many a second finished. */
export async function rate(
  loops: number,
  duration_ms: number,
  job: (loop: number) => Promise<unknown>,
): Promise<number> {
  const start = performance.now();
  let done = 0;
  const loop = async (_each: unknown, n: number): Promise<void> => {
    for (; performance.now() - start < duration_ms; done++) await job(n);
  };
  await Promise.all(Array.from({ length: loops }, loop));
  return done / ((performance.now() - start) / 1000);
}

/** The peers are installed in the benchmarks' own package. */
export const requirePeer = createRequire(packagePath('test/bench/package.json'));
export const peerPath = (path: string): string => packagePath('test/bench/node_modules', path);
