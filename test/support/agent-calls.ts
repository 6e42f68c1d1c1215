import type { Answer } from './scripted-model/index.js';

// Replies in which the model calls one of Claude's own tools.
export const bash = (command: string): Answer => ({ calls: [{ name: 'Bash', input: { command } }] });
export const read = (file_path: string): Answer => ({ calls: [{ name: 'Read', input: { file_path } }] });
export const write = (file_path: string, content: string): Answer => ({
  calls: [{ name: 'Write', input: { file_path, content } }],
});
export const edit = (file_path: string, old_string: string, new_string: string): Answer => ({
  calls: [{ name: 'Edit', input: { file_path, old_string, new_string } }],
});
