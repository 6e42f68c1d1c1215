import { runService } from '@harness/service';
import { InboxModule } from './inbox/inbox.module.js';
import { RulesModule } from './rules/rules.module.js';

await runService({ name: 'approval', addresses: () => ['approval'], modules: [InboxModule, RulesModule] });
