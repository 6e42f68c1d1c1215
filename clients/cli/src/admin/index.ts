import type { Command } from 'commander';
import { registerDoctor } from './doctor.js';
import { registerPrepare } from './prepare.js';
import { registerService } from './service.js';

/** The commands that act on this machine. Each loads its libraries when it runs, so other commands start quickly. */
export function registerAdminCommands(program: Command): void {
  registerService(program);
  registerPrepare(program);
  registerDoctor(program);
}
