import { HarnessError, type Profile } from '@harness/contracts';
import type { Runtime } from '@harness/runtimes';

/** Throws `unsupported_profile` unless the runtime can both work under the profile and be held to it. */
export function requireFit(runtime: Runtime, profile: Profile): void {
  const refuse = (cause: string, instead: string): never => {
    const message = `${runtime.id} cannot take the profile "${profile.name}": ${cause}. Use ${instead}, or the agent claude-code.`;
    throw new HarnessError('unsupported_profile', message);
  };
  if (profile.host_files) {
    if (!runtime.host_tools) refuse("it cannot be given the host's file tools in place of its own", 'another profile');
  } else if (runtime.driver === 'codex' && !profile.tools.includes('command')) {
    refuse(
      'it reads files only by running commands, which that profile forbids',
      'the profile builder, tester or delegate',
    );
  }
}
