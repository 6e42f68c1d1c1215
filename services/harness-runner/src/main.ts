import { runService } from '@harness/service';
import { ConnectorsModule } from './connectors/connectors.module.js';
import { LibraryModule } from './library/library.module.js';
import { ProposalsModule } from './proposals/proposals.module.js';
import { runnerId } from './runner-id.js';
import { RunsModule } from './runs/runs.module.js';
import { SubagentsModule } from './subagents/subagents.module.js';

await runService({
  name: 'harness-runner',
  addresses: (settings) => ['runner', `runner.${runnerId(settings)}`],
  modules: [ConnectorsModule, LibraryModule, ProposalsModule, RunsModule, SubagentsModule],
});
