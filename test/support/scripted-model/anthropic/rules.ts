import { refuseIf } from '../provider.js';
import { followedThinking, signatureOf } from '../signatures.js';
import type { Block, CountBody, Message, MessagesBody } from './schema.js';

/** `claude-sonnet-4-6` is 4.6. A name with no version is held to the default model's rules. */
function versionOf(model: string): number {
  const [, major = '4', minor = '0'] = /-(\d)(?:-(\d))?(?!\d)/.exec(model) ?? ['', '4', '6'];
  return Number(`${major}.${minor}`);
}

/** The API joins neighbours of one role. */
function turnsOf(messages: Message[]): Message[] {
  const turns: Message[] = [];
  for (const { role, content } of messages) {
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else turns.push({ role, content: [...content] });
  }
  return turns;
}

function callsIn(turn: Message | undefined): string[] {
  return turn?.content.flatMap((block) => (block.type === 'tool_use' ? [block.id] : [])) ?? [];
}

function resultsIn(blocks: Block[]): string[] {
  return blocks.flatMap((block) => (block.type === 'tool_result' ? [block.tool_use_id] : []));
}

function checkToolUse(turns: Message[]): void {
  const ids = turns.flatMap(callsIn);
  refuseIf(new Set(ids).size < ids.length, 'messages: `tool_use` ids must be unique');
  turns.forEach(({ role, content }, at) => {
    const calls = callsIn(turns[at - 1]);
    const results = resultsIn(content);
    const stray = results.find((id, nth) => role !== 'user' || !calls.includes(id) || results.indexOf(id) < nth);
    refuseIf(stray, `messages.${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${stray}`);
    const leading = resultsIn(content.slice(0, calls.length));
    const missing = calls.filter((id) => !leading.includes(id)).join(', ');
    refuseIf(missing, `messages.${at}: \`tool_use\` ids have no \`tool_result\` blocks immediately after: ${missing}`);
    refuseIf(role !== 'assistant' && callsIn(turns[at]).length, `messages.${at}: only the assistant can call a tool`);
  });
}

function checkCache({ tools, system, messages, cache_control }: CountBody): void {
  const blocks = messages
    .flatMap(({ content }) => content)
    .flatMap((block): Block[] => (block.type === 'tool_result' ? [...block.content, block] : [block]));
  const ttls = [...tools, ...system, ...blocks, { cache_control }].flatMap((part) =>
    'cache_control' in part && part.cache_control ? [part.cache_control.ttl ?? '5m'] : [],
  );
  refuseIf(ttls.length > 4, `A maximum of 4 blocks with cache_control may be provided. Found ${ttls.length}.`);
  refuseIf(ttls.join().includes('5m,1h'), "cache_control: a ttl='1h' block must not come after a ttl='5m' block");
}

function checkThinking({ model, thinking, tool_choice }: CountBody, turns: Message[]): void {
  for (const block of turns.flatMap(({ content }) => content))
    if (block.type === 'thinking')
      refuseIf(block.signature !== signatureOf(block.thinking), 'Invalid `signature` in `thinking` block');
  const latest = turns.findLast(({ role }) => role === 'assistant');
  const lost = callsIn(latest).some(followedThinking) && latest?.content[0]?.type !== 'thinking';
  refuseIf(lost && thinking && thinking.type !== 'disabled', '`thinking` blocks must be returned during tool use');

  const manual = thinking?.type === 'enabled';
  const forced = tool_choice?.type === 'any' || tool_choice?.type === 'tool';
  refuseIf(manual && versionOf(model) >= 4.7, 'thinking.type: "enabled" is not supported for this model');
  refuseIf(manual && forced, 'Thinking may not be enabled when tool_choice forces tool use.');
  const refusedBySonnet = model.startsWith('claude-sonnet-5-5') && (forced || thinking?.type === 'disabled');
  refuseIf(refusedBySonnet, 'This model supports neither disabled thinking nor forced tool use.');
}

/** Throws what the API answers to a conversation that has the right shape and still breaks a rule. */
export function checkConversation(body: CountBody): void {
  const names = body.tools.map(({ name }) => name);
  const choice = body.tool_choice;
  refuseIf(new Set(names).size < names.length, 'tools: Tool names must be unique.');
  refuseIf(choice?.type === 'tool' && !names.includes(choice.name ?? ''), `tool_choice: no tool '${choice?.name}'`);
  refuseIf(choice?.type === 'any' && names.length === 0, 'tool_choice may only be specified while providing tools');
  refuseIf(body.messages[0]?.role === 'system', 'messages.0: use the top-level `system` parameter');
  const empty = body.messages.findIndex(({ role, content }) => role !== 'system' && content.length === 0);
  refuseIf(empty >= 0, `messages.${empty}: all messages must have non-empty content`);

  const turns = turnsOf(body.messages);
  checkToolUse(turns);
  checkCache(body);
  checkThinking(body, turns);
}

/** The further rules of a request that generates a reply. */
export function checkSampling(body: MessagesBody, betas: string): void {
  const { model, thinking, temperature, top_p, top_k } = body;
  const prefilled = body.messages.at(-1)?.role === 'assistant';
  refuseIf(prefilled && versionOf(model) >= 4.6, 'This model does not support assistant message prefill.');
  const both = temperature !== undefined && top_p !== undefined;
  refuseIf(both && versionOf(model) >= 4, '`temperature` and `top_p` cannot both be specified for this model.');
  if (!thinking || thinking.type === 'disabled') return;

  refuseIf((temperature ?? 1) !== 1, '`temperature` may only be set to 1 when thinking is enabled.');
  refuseIf(top_k !== undefined, '`top_k` must be unset when thinking is enabled.');
  refuseIf((top_p ?? 1) < 0.95, '`top_p` must be at least 0.95 when thinking is enabled.');
  const overBudget = thinking.type === 'enabled' && thinking.budget_tokens >= body.max_tokens;
  refuseIf(
    overBudget && !betas.includes('interleaved-thinking'),
    '`max_tokens` must be greater than `thinking.budget_tokens`.',
  );
}
