import { claudeAcp } from './claude-acp.js';
import { zedClaudeAcp } from './claude-acp-0.23.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { geminiAcp } from './gemini-acp.js';
import type { RuntimeEntry } from './runtime.js';

/** The pins that apply with no registry. Each has its lock in deploy/runtimes. */
export const BUILT_IN: RuntimeEntry[] = [claudeAcp, claudeCode, codex, geminiAcp, zedClaudeAcp];
