import type { Block, Request } from './request.js';

/** Every list of blocks in the conversation, those inside tool results and documents included. */
export function blockListsOf({ messages }: Request): Block[][] {
  const lists: Block[][] = [];
  const visit = (content: string | Block[] | undefined): void => {
    if (!Array.isArray(content)) return;
    lists.push(content);
    for (const block of content) {
      if (block.type === 'tool_result') visit(block.content);
      if (block.type === 'document' && block.source.type === 'content') visit(block.source.content);
    }
  };
  for (const { content } of messages) visit(content);
  return lists;
}

/** The deferred tool whose definition a block brings into the conversation, or takes out of it. */
export function toolNamedBy(block: Block): string | undefined {
  if (block.type === 'tool_reference') return block.tool_name;
  return block.type === 'tool_addition' || block.type === 'tool_removal' ? block.tool.name : undefined;
}
