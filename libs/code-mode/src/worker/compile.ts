import { parse, type Pattern, type Program } from 'acorn';
import { transform } from 'sucrase';

type Statement = Program['body'][number];

const FUNCTIONS = ['ArrowFunctionExpression', 'FunctionExpression'];

export class CodeError extends Error {
  override readonly name = 'SyntaxError';

  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** Turns TypeScript into the source of a `Compiled` function, with every line where it was. Throws a `CodeError`. */
export function compile(code: string, parameter = ''): string {
  const { script, body } = parseProgram(code.replace(/^(\s*)```\w*(\r?\n[^]*)```\s*$/, '$1$2'));
  const declarations = body.flatMap((node) => (node.type === 'VariableDeclaration' ? node.declarations : []));
  const named = body.filter((node) => node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration');
  const names = [...declarations, ...named].flatMap(({ id }) => namesIn(id));
  const functions = [
    ...named,
    ...declarations.flatMap(({ init }) => (init && FUNCTIONS.includes(init.type) ? init : [])),
  ];
  const readers = names.map((name) => `[${JSON.stringify(name)}]:()=>${name}`).join();
  const sources = JSON.stringify(functions.map(({ start, end }) => script.slice(start, end)));
  // A snippet that declares its parameter itself would ignore its argument, so that value is only the default.
  const own = declarations.find(({ id }) => id.type === 'Identifier' && id.name === parameter)?.init;
  let text = withResult(script, body, parameter);
  if (own) text = `${text.slice(0, own.start)}__given??(${text.slice(own.start, own.end)})${text.slice(own.end)}`;
  const head = `((__declare,${parameter}${own ? `,__given=${parameter}` : ''})=>(async()=>{'use strict';__declare({${readers}},${sources});`;
  return `${head}${text}\n})())`;
}

function parseProgram(code: string): { script: string; body: Statement[] } {
  try {
    const script = transform(code, {
      transforms: ['typescript'],
      disableESTransforms: true,
      keepUnusedImports: true,
    }).code;
    const options = {
      ecmaVersion: 2025,
      sourceType: 'module',
      allowReturnOutsideFunction: true,
      locations: true,
    } as const;
    const body = parse(script, options).body.filter((node) => node.type !== 'EmptyStatement');
    const modular = body.find((node) => /^(Import|Export)/.test(node.type));
    const advice = 'A program has no import or export. Its API is global, and it gives its result with return.';
    if (modular) throw new CodeError(advice, modular.loc?.start.line);
    return { script, body };
  } catch (error) {
    if (error instanceof CodeError) throw error;
    const { message, loc } = error as Error & { loc?: { line: number } };
    throw new CodeError(message.replace(/ \(\d+:\d+\)$/, ''), loc?.line);
  }
}

/** A last expression is the result. If it is a function, as in `async () => {…}`, the function's result is. */
function withResult(script: string, body: Statement[], parameter: string): string {
  const last = body.at(-1);
  if (last?.type !== 'ExpressionStatement') return script;
  const text = script.slice(last.start, last.end).replace(/;$/, '');
  const call = FUNCTIONS.includes(last.expression.type) ? `(${parameter})` : '';
  return `${script.slice(0, last.start)};return (${text})${call}`;
}

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) => namesIn(part.type === 'Property' ? part.value : part));
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'RestElement':
      return namesIn(pattern.argument);
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    default:
      return [];
  }
}
