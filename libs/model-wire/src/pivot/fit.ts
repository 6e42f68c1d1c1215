import type { Backend } from '../format.js';
import { takeSampling, type Conversation, type JsonObject, type Tool, type Turn } from './conversation.js';
import { legalName } from './names.js';
import { pairCalls } from './pair-calls.js';

/** What it takes to put a reply's calls in the agent's terms. */
export interface Naming {
  /** The agent's name for each tool, by the provider's. */
  tools: Map<string, string>;
  /** The ids that calls already have. */
  ids: Set<string>;
}

/** Providers want a plain object at the root, so the properties of any alternatives there are offered side by side. */
function fitTool({ name, description, schema }: Tool, left_out: string[]): Tool {
  const { $schema: _dialect, anyOf, oneOf, allOf, ...root } = schema;
  const branches = [anyOf, oneOf, allOf].flatMap((list) => (Array.isArray(list) ? (list as JsonObject[]) : []));
  if (branches.length > 0) left_out.push(`the alternatives at the root of ${name}`);
  const properties = Object.assign({}, ...[...branches, root].map((each) => each.properties));
  return { name: legalName(name), description, schema: { ...root, type: 'object', properties } };
}

function checkRoles({ role, parts }: Turn): void {
  const foreign = role === 'user' ? ['call', 'thought'] : ['result', 'media'];
  const stray = parts.find(({ type }) => foreign.includes(type));
  if (stray) throw new Error(`a ${stray.type} block from the ${role} cannot be translated`);
}

/** Brings a conversation within the rules that all providers share, and within the backend's own. */
export function fit(given: Conversation, { provider, model, rules }: Backend): Conversation & { naming: Naming } {
  const { left_out, tools } = given;
  const naming = { tools: new Map<string, string>(), ids: new Set<string>() };
  for (const { name } of tools) {
    if (naming.tools.has(legalName(name))) throw new Error(`two tools are named ${name}`);
    naming.tools.set(legalName(name), name);
  }

  const choice = tools.length > 0 ? given.tool_choice : 'auto';
  if (choice !== 'auto' && choice !== 'none' && !rules.forced_tools)
    throw new Error(`${model} does not take a tool_choice that forces a call`);
  if (given.effort && rules.thinking === 'none') left_out.push('thinking');

  given.turns.forEach(checkRoles);
  const turns = given.turns.map(({ role, parts }) => ({
    role,
    parts: parts.filter((part) => part.type !== 'thought' || part.seal.origin === provider),
  }));
  return {
    ...given,
    system: given.system.filter((text) => /\S/.test(text)),
    turns: pairCalls(turns, naming.ids),
    tools: tools.map((tool) => fitTool(tool, left_out)),
    tool_choice: typeof choice === 'object' ? { name: legalName(choice.name) } : choice,
    effort: rules.thinking === 'none' ? undefined : given.effort,
    sampling: rules.sampling ? given.sampling : takeSampling(given),
    naming,
  };
}
