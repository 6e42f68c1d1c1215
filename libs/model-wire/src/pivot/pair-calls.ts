import { textPart, type Call, type Part, type Result, type Turn } from './conversation.js';
import { claimId, legalName } from './names.js';

const isBlank = (part: Part): boolean => part.type === 'text' && !/\S/.test(part.text);

/** Joins neighbours of one role, and leaves out blank text and turns that say nothing. */
function alternate(turns: Turn[]): Turn[] {
  const join = (list: Turn[]): Turn[] => {
    const joined: Turn[] = [];
    for (const { role, parts } of list) {
      if (joined.at(-1)?.role !== role) joined.push({ role, parts: [] });
      for (const part of parts) if (!isBlank(part)) joined.at(-1)!.parts.push(part);
    }
    return joined;
  };
  const said = join(turns).map(({ role, parts }) => ({
    role,
    // Providers refuse a thought that led to nothing, which an interrupted reply leaves behind.
    parts: parts.slice(0, parts.findLastIndex(({ type }) => type !== 'thought') + 1),
  }));
  return join(said.filter(({ parts }) => parts.length > 0));
}

/** A user's turn as providers want it: one result for each call, in order, and then all else. */
function answer(asked: Call[], sent: Call[], parts: Part[]): Part[] {
  const waiting = Object.create(null) as Record<string, number[] | undefined>;
  for (const [at, { id, name }] of asked.entries()) (waiting[id ? `id ${id}` : `name ${name}`] ??= []).push(at);
  const results: (Result | undefined)[] = [];
  const rest = parts.flatMap((part): Part[] => {
    if (part.type !== 'result') return [part];
    const content = part.content.filter((each) => !isBlank(each));
    const at = waiting[`id ${part.id}`]?.shift() ?? waiting[`name ${part.name}`]?.shift();
    if (at === undefined) return [textPart(`Result of an earlier tool call (${part.id || part.name}):`), ...content];
    results[at] = { ...part, content };
    return [];
  });
  const missing = { content: [textPart('The call ended without a result.')], is_error: true };
  return [
    ...sent.map(({ id, name }, at): Result => ({ ...(results[at] ?? missing), type: 'result', id, name })),
    ...rest,
  ];
}

/**
 * Gives turns that alternate, and that begin and end with the user. Each call has a legal name, a legal id of its own,
 * and a result in the next turn. A turn comes out the same whatever follows it, so the provider's cache keeps working.
 */
export function pairCalls(given: Turn[], ids: Set<string>): Turn[] {
  const turns = alternate(given);
  if (turns[0]?.role !== 'user') turns.unshift({ role: 'user', parts: [] });
  if (turns.at(-1)?.role !== 'user') turns.push({ role: 'user', parts: [] });

  const callsIn = (parts: Part[]): Call[] => parts.filter((part) => part.type === 'call');
  let asked: Call[] = [];
  let sent: Call[] = [];
  return turns.map(({ role, parts }) => {
    if (role === 'user') {
      const answered = answer(asked, sent, parts);
      return { role, parts: answered.length > 0 ? answered : [textPart('Continue.')] };
    }
    const legal = parts.map((part) =>
      part.type === 'call' ? { ...part, id: claimId(ids, part.id), name: legalName(part.name) } : part,
    );
    [asked, sent] = [callsIn(parts), callsIn(legal)];
    return { role, parts: legal };
  });
}
