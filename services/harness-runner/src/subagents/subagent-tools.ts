import { delegation, fileChange, workspace } from '@harness/contracts';
import { z } from 'zod';
import { defineTool, type HostTool } from '../tools/host-tool.js';
import { agentResult } from './agent-result.js';
import type { SubagentsService } from './subagents.service.js';

const MAX_AWAITED = 100;

const agent = z
  .string()
  .regex(/^[0-9a-f]{16}$/, 'must be an id that delegate returned')
  .describe('What delegate returned.');

/**
 * The sub-agent methods of one parent's programs. Directing a child counts as reading: it changes no draft, and each
 * call of the child's own is judged by rules at least as tight as its parent's.
 */
export function subagentTools(subagents: SubagentsService, parent: string): HostTool[] {
  return [
    defineTool({
      name: 'delegate',
      path: 'delegate',
      parameters: ['task'],
      kind: 'read',
      effect: 'idempotent',
      description:
        'Starts a sub-agent in a directory of its own, and returns its id at once. It spends from your budget. ' +
        'Wait for it with wait_agents: when your turn ends, its turn is cancelled.',
      input: { ...delegation.shape, workspace: workspace.default('copy') },
      output: z.string(),
      plan: async ({ workspace, ...asked }) => ({ execute: (call) => subagents.delegate(asked, workspace, call) }),
    }),
    defineTool({
      name: 'wait_agents',
      path: 'wait_agents',
      parameters: ['agents'],
      kind: 'read',
      effect: 'read_only',
      waits: true,
      description:
        'Waits until these sub-agents have finished, and returns their results in the same order. ' +
        'The status "idle" means that one ended with its answer. Its changes reach your files only by merge_agent.',
      input: { agents: z.array(agent).max(MAX_AWAITED) },
      output: z.array(agentResult),
      plan: async ({ agents }) => ({ execute: (call) => subagents.wait(agents, call) }),
    }),
    defineTool({
      name: 'send_agent',
      path: 'send_agent',
      parameters: ['agent', 'text'],
      kind: 'read',
      effect: 'idempotent',
      description: 'Sends a sub-agent a further message. It queues behind its turn, unless it interrupts.',
      input: { agent, text: delegation.shape.task.describe('The message.'), interrupt: z.boolean().default(false) },
      output: z.null(),
      plan: async ({ agent, ...order }) => ({ execute: (call) => subagents.direct(agent, order, call) }),
    }),
    defineTool({
      name: 'cancel_agent',
      path: 'cancel_agent',
      parameters: ['agent'],
      kind: 'read',
      effect: 'idempotent',
      description: "Ends a sub-agent's turn and drops its queued messages. Its conversation and its changes stay.",
      input: { agent },
      output: z.null(),
      plan: async ({ agent }) => ({ execute: (call) => subagents.direct(agent, 'cancel', call) }),
    }),
    defineTool({
      name: 'diff_agent',
      path: 'diff_agent',
      parameters: ['agent'],
      kind: 'read',
      effect: 'read_only',
      description: "Returns a sub-agent's proposal as a patch.",
      input: { agent },
      output: z.string(),
      async plan({ agent }) {
        const { paths, digest } = await subagents.proposalOf(parent, agent);
        return { paths, execute: () => subagents.patch(agent, digest) };
      },
    }),
    defineTool({
      name: 'merge_agent',
      path: 'merge_agent',
      parameters: ['agent'],
      kind: 'edit',
      effect: 'idempotent',
      description:
        "Merges a sub-agent's proposal into your files, and lists what it changed. " +
        'On a conflict it writes nothing, and throws an error that names the paths.',
      input: { agent },
      output: z.array(fileChange),
      async plan({ agent }) {
        const { paths, digest } = await subagents.proposalOf(parent, agent);
        return { paths, execute: (call) => subagents.merge(agent, digest, call) };
      },
    }),
  ];
}
