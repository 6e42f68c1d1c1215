import { runService } from '@harness/service';
import { SessionsModule } from './sessions/sessions.module.js';

await runService({ name: 'session', addresses: () => ['session'], modules: [SessionsModule] });
