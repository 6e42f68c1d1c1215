import { HarnessError, type Profile } from '@harness/contracts';
import { toolNames, type Runtime } from '@harness/runtimes';
import { fileTools } from './file-tools.js';
import type { HostTool } from './host-tool.js';

/** The host tools that a profile grants, by the names under which this runtime shows them to the model. */
export function hostToolsOf({ host_tools }: Runtime, profile: Profile): Map<string, HostTool> {
  if (!host_tools || !profile.host_files) return new Map();
  const granted = fileTools.filter(({ kind }) => profile.tools.includes(kind));
  return new Map(granted.map((tool) => [host_tools.prefix + tool.name, tool]));
}

/** Exactly the tools that the model may be offered. */
export function offeredTools(runtime: Runtime, profile: Profile): string[] {
  return [...toolNames(runtime, profile), ...hostToolsOf(runtime, profile).keys()];
}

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
