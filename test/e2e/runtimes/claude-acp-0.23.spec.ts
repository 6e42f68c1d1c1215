import { claudeTools } from '../../support/agent-calls.js';
import { runtimeSuite } from '../../support/runtime-suite.js';

runtimeSuite({ agent: 'claude-acp@0.23.1', ...claudeTools }, ['anthropic']);
