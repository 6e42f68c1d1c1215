import { blockListsOf, toolNamedBy } from './blocks.js';
import type { Request } from './request.js';

/** Takes out the tools that are not allowed, and every mention for which the provider would then refuse the request. */
export function narrow(request: Request, allowed: string[]): string[] {
  const dropped = (request.tools ?? []).map(({ name }) => name).filter((name) => !allowed.includes(name));
  if (dropped.length === 0) return dropped;

  request.tools = request.tools?.filter(({ name }) => allowed.includes(name));
  const chosen = request.tool_choice?.name;
  if (request.tools?.length === 0 || (chosen && !allowed.includes(chosen))) request.tool_choice = undefined;
  for (const blocks of blockListsOf(request))
    for (const [at, block] of blocks.entries()) {
      const name = toolNamedBy(block);
      if (name && !allowed.includes(name)) blocks[at] = { type: 'text', text: `The tool ${name} is not available.` };
    }
  return dropped;
}
