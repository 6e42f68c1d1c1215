import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '@harness/platform';

/** In a call's life: its verdict is stored; its start is stored; it has run; its result is stored. */
export type FaultPoint = 'allowed' | 'started' | 'executed' | 'settled';

/** For tests: kills this process if `fault_points` has `POINT:INDEX`, once for each program. Otherwise does nothing. */
export function passFaultPoint(settings: Settings, point: FaultPoint, program: string, index: number): void {
  if (!settings.fault_points?.split(',').includes(`${point}:${index}`)) return;
  const passed = join(settings.home, `fault-${program}-${point}-${index}`);
  if (existsSync(passed)) return;
  writeFileSync(passed, '');
  process.kill(process.pid, 'SIGKILL');
}
