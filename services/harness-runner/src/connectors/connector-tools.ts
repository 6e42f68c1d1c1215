import { describe, listed, searchCatalogue } from '@harness/code-mode';
import type { Connector } from '@harness/connectors';
import { Injectable } from '@nestjs/common';
import type { HostTool } from '../tools/host-tool.js';
import { ToolSources } from '../tools/tool-sources.js';
import { ConnectorsService } from './connectors.service.js';
import { externalTools } from './external-tools.js';
import { methodTools, resultText } from './method-tools.js';

const DECLARED_HITS = 5;
const NAMED_HITS = 20;

/** The best matches with their types, and the next by name. */
function searchText(methods: HostTool[], query: string): string {
  const exact = methods.some(({ path }) => path === query || path.startsWith(`${query}.`));
  if (exact) return resultText(describe(methods, query));
  const hits = query === '' ? [] : searchCatalogue(methods, query, { limit: NAMED_HITS });
  const declared = hits.slice(0, DECLARED_HITS).map(({ path }) => path);
  const named = hits.slice(DECLARED_HITS).map(listed);
  if (hits.length > 0) return resultText([describe(methods, declared), ...named].join('\n'));
  const names = new Set(methods.map(({ path }) => path.slice(0, path.indexOf('.'))));
  if (names.size === 0) return 'There are no connectors. The user adds one with `harness connector add`.';
  return `Search with other words, or for a connector's name to list its methods: ${[...names].join(', ')}.`;
}

/** Gives each run the connectors that there are when it starts. */
@Injectable()
export class ConnectorTools {
  /** The search index lives for as long as its array of methods does. */
  private latest: { connectors: Connector[]; methods: HostTool[] } = { connectors: [], methods: [] };

  constructor(
    private readonly connectors: ConnectorsService,
    sources: ToolSources,
  ) {
    sources.add({
      toolsFor: async ({ external, profile }) => {
        if (!profile.tools.includes('connector')) return [];
        const methods = await this.methods();
        return external ? externalTools(methods, (query) => searchText(methods, query.trim())) : methods;
      },
    });
  }

  async search(query: string): Promise<string> {
    return searchText(await this.methods(), query.trim());
  }

  private async methods(): Promise<HostTool[]> {
    const connectors = await this.connectors.all();
    const before = this.latest.connectors;
    if (connectors.length !== before.length || connectors.some((each, at) => each !== before[at]))
      this.latest = { connectors, methods: connectors.flatMap(methodTools) };
    return this.latest.methods;
  }
}
