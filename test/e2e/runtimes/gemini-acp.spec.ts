import { geminiTools } from '../../support/agent-calls.js';
import { runtimeSuite } from '../../support/runtime-suite.js';

runtimeSuite({ agent: 'gemini-acp', ...geminiTools }, ['anthropic', 'gemini', 'chat']);
