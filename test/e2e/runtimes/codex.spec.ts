import { codexTools } from '../../support/agent-calls.js';
import { runtimeSuite } from '../../support/runtime-suite.js';

runtimeSuite({ agent: 'codex', ...codexTools }, ['anthropic', 'responses', 'chat']);
