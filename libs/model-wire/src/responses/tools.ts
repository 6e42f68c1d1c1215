import type { OwnTool, Request, Tool } from './request.js';

/** One name for a tool and its namespace, spelled as other agents spell an MCP server's tools. */
export function fullName({ name, namespace }: { name: string; namespace?: string | null }): string {
  return namespace ? `${namespace.replace(/__$/, '')}__${name}` : name;
}

/** Tools are declared beside the input, and in it. */
function listsIn(request: Request): { tools?: Tool[] | null }[] {
  return [request, ...request.input.filter((item) => item.type === 'additional_tools')];
}

export function toolsOf(request: Request): (OwnTool & { namespace?: string })[] {
  return listsIn(request)
    .flatMap(({ tools }) => tools ?? [])
    .flatMap((tool) => {
      if (tool.type === 'namespace') return tool.tools.map((inner) => ({ ...inner, namespace: tool.name }));
      return tool.type === 'built_in' ? [] : [tool];
    });
}

export function narrow(request: Request, allowed: string[]): string[] {
  const dropped: string[] = [];
  const keep = ({ type, name }: Tool, namespace?: string): boolean => {
    const kept = type !== 'built_in' && allowed.includes(fullName({ name, namespace }));
    if (!kept) dropped.push(fullName({ name, namespace }));
    return kept;
  };
  for (const list of listsIn(request))
    list.tools &&= list.tools.filter((tool) => {
      if (tool.type !== 'namespace') return keep(tool);
      tool.tools = tool.tools.filter((inner) => keep(inner, tool.name));
      return tool.tools.length > 0;
    });
  request.input = request.input.filter((item) => item.type !== 'additional_tools' || item.tools.length > 0);

  const choice = request.tool_choice;
  const left = toolsOf(request).filter(({ name }) => typeof choice !== 'object' || name === choice?.name);
  if (left.length === 0) request.tool_choice = undefined;
  return dropped;
}
