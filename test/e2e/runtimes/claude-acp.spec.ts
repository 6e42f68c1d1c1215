import { claudeTools } from '../../support/agent-calls.js';
import { runtimeSuite } from '../../support/runtime-suite.js';

runtimeSuite({ agent: 'claude-acp', ...claudeTools }, ['anthropic', 'responses', 'gemini']);
