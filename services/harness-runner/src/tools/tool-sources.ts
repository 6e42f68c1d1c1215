import type { Profile } from '@harness/contracts';
import type { Run } from '@harness/runs';
import type { Runtime } from '@harness/runtimes';
import { Global, Injectable, Module } from '@nestjs/common';
import { fileTools } from './file-tools.js';
import type { HostTool } from './host-tool.js';
import { shellTool } from './shell-tool.js';

export interface ToolUser {
  run: Run;
  profile: Profile;
  /** An external agent sees each tool's whole definition in its prompt. A program's author searches for them. */
  external: boolean;
}

export interface ToolSource {
  /** Called when a run is claimed, which waits for it. If it throws, the run fails. */
  toolsFor(user: ToolUser): Promise<HostTool[]> | HostTool[];
}

/** Where a run's host tools come from. A provider that has some injects this, and adds itself in its constructor. */
@Injectable()
export class ToolSources {
  private readonly sources: ToolSource[] = [
    { toolsFor: ({ external, profile }) => (!external || profile.host_files ? fileTools : []) },
    { toolsFor: ({ external }) => (external ? [] : [shellTool]) },
  ];

  add(source: ToolSource): void {
    this.sources.push(source);
  }

  /** Those that the profile grants, by the names under which this runtime shows them to the model. */
  async of(run: Run, { host_tools }: Runtime, profile: Profile): Promise<Map<string, HostTool>> {
    if (!host_tools) return new Map();
    const granted = await this.granted({ run, profile, external: true });
    return new Map(granted.map((tool) => [host_tools.prefix + tool.name, tool]));
  }

  async granted(user: ToolUser): Promise<HostTool[]> {
    const tools = await Promise.all(this.sources.map(async (source) => source.toolsFor(user)));
    return tools.flat().filter(({ kind }) => user.profile.tools.includes(kind));
  }
}

@Global()
@Module({ providers: [ToolSources], exports: [ToolSources] })
export class ToolsModule {}
