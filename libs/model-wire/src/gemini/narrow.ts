import type { Request } from './request.js';

export function narrow(request: Request, allowed: string[]): string[] {
  const tools = request.tools ?? [];
  const builtIn = tools.flatMap((tool) => Object.keys(tool).filter((name) => name !== 'functionDeclarations'));
  const declared = tools.flatMap((tool) => tool.functionDeclarations ?? []);
  const kept = declared.filter(({ name }) => allowed.includes(name));
  request.tools = kept.length > 0 ? [{ functionDeclarations: kept }] : undefined;

  const config = request.toolConfig?.functionCallingConfig;
  if (config) config.allowedFunctionNames &&= config.allowedFunctionNames.filter((name) => allowed.includes(name));
  if (kept.length === 0 || config?.allowedFunctionNames?.length === 0) request.toolConfig = undefined;
  return [...declared.map(({ name }) => name).filter((name) => !allowed.includes(name)), ...builtIn];
}
