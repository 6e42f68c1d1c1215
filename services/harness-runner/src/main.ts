import { runService } from '@harness/service';
import { ProposalsModule } from './proposals/proposals.module.js';
import { runnerId } from './runner-id.js';
import { RunsModule } from './runs/runs.module.js';

await runService({
  name: 'harness-runner',
  addresses: (settings) => ['runner', `runner.${runnerId(settings)}`],
  modules: [ProposalsModule, RunsModule],
});
