import type { Settings } from '@harness/platform';
import { BubblewrapExecutor } from './bubblewrap/bubblewrap-executor.js';
import { DockerExecutor } from './docker/docker-executor.js';
import type { Executor } from './sandbox.js';

/** `auto` means Docker wherever the host was given an engine, as it is under Compose. */
export function usesDocker({ sandbox, coding_socket }: Settings): boolean {
  return sandbox === 'auto' ? coding_socket !== undefined : sandbox === 'docker';
}

export function createExecutor(settings: Settings): Executor {
  return usesDocker(settings) ? new DockerExecutor(settings) : new BubblewrapExecutor(settings);
}
