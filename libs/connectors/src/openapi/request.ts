import { HarnessError } from '@harness/contracts';
import { fieldsOf, type OpenApiSource, type Parameter, type RequestPlan } from '../definition.js';

export const JSON_TYPE = /^application\/([\w.+-]+\+)?json\b/i;

/** Headers that say who is calling, where a request goes, what its verb is or how it is framed. */
const HOSTS_HEADERS =
  /auth|cookie|token|secret|password|api-?key|override|forwarded|^(x-)?(proxy|original|rewrite|real-ip|http-method|host)|^(content-.*|connection|keep-alive|transfer-encoding|upgrade|expect|te|trailer|sudo)$/;
const HOSTS_QUERY = /^(_method|_httpmethod|x-http-method(-override)?|access_token)$/;
const DELIMITERS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|' };

type Pair = [string, string];

export function isHostsHeader(name: string): boolean {
  return !/^[\w-]+$/.test(name) || HOSTS_HEADERS.test(name.toLowerCase().replaceAll('_', '-'));
}

/** Whether a query parameter carries credentials, or could turn a read into a write. */
export function isHostsQuery(name: string, { key_parameters }: OpenApiSource): boolean {
  const stem = name.toLowerCase().replace(/\[.*/s, '');
  return HOSTS_QUERY.test(stem) || key_parameters.includes(stem);
}

function refuse(argument: string, why: string): never {
  throw new HarnessError('invalid_input', `${argument} ${why}`);
}

function textOf(value: unknown): string {
  return (typeof value === 'string' ? value : JSON.stringify(value)).toWellFormed();
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function joined(value: unknown, { style, explode }: Parameter): string {
  if (style === 'json') return JSON.stringify(value);
  if (!isObject(value)) return textOf(value);
  const field = ([key, each]: [string, unknown]): string => `${key}${explode ? '=' : ','}${textOf(each)}`;
  return (Array.isArray(value) ? value.map(textOf) : Object.entries(value).map(field)).join(DELIMITERS[style] ?? ',');
}

/** Spells nested values as `name[key][0]`. */
function bracketed(name: string, value: unknown): Pair[] {
  if (!isObject(value)) return [[name, textOf(value ?? '')]];
  return Object.entries(value).flatMap(([key, each]) => bracketed(`${name}[${key}]`, each));
}

function queryPairs(value: unknown, parameter: Parameter): Pair[] {
  const { name, style, explode } = parameter;
  if (style === 'deepObject') return bracketed(name, value);
  if (!explode || style === 'json' || !isObject(value)) return [[name, joined(value, parameter)]];
  if (Array.isArray(value)) return value.map((each) => [name, textOf(each)]);
  return Object.entries(value).map(([key, each]) => [key, textOf(each)]);
}

function pathPart(value: unknown, parameter: Parameter): string {
  const { argument, name, style } = parameter;
  const text = joined(value, parameter);
  // Some servers decode a path, even twice, before they resolve its dots.
  const plain = text.replace(/%(25)*(2e|2f|5c|3b)/gi, (_, __, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  if (/^[/\\]*$|(^|[/\\])\.\.?($|[/\\;])/.test(plain))
    refuse(argument, 'goes into the path, so it cannot be empty or have a part "." or "..".');
  return ({ label: '.', matrix: `;${name}=` }[style] ?? '') + encodeURIComponent(text);
}

function bodyOf(type: string, value: unknown): string | FormData {
  if (JSON_TYPE.test(type)) return JSON.stringify(value);
  const fields = Object.entries(fieldsOf(value));
  if (fields.some(([name]) => name === '_method')) refuse('body', 'cannot set "_method".');
  if (type.startsWith('multipart/form-data')) {
    const form = new FormData();
    for (const [name, each] of fields) for (const part of [each].flat()) form.append(name, textOf(part));
    return form;
  }
  if (!type.startsWith('application/x-www-form-urlencoded')) return textOf(value);
  const pairs = fields.flatMap(([name, each]): Pair[] =>
    Array.isArray(each) && !each.some(isObject) ? each.map((one) => [name, textOf(one)]) : bracketed(name, each),
  );
  return new URLSearchParams(pairs).toString();
}

export interface HttpRequest {
  url: URL;
  headers: Headers;
  body?: string | FormData;
}

/** Throws `invalid_input` for an argument that would reach past its own place in the request. */
export function requestOf(source: OpenApiSource, plan: RequestPlan, input: Record<string, unknown>): HttpRequest {
  const url = new URL(source.base_url);
  const [template = '', fixed_query] = plan.path.split('?');
  const headers = new Headers({ accept: 'application/json, */*;q=0.5' });
  const parts = new Map<string, string>();
  for (const pair of new URLSearchParams(fixed_query)) url.searchParams.append(...pair);

  for (const parameter of plan.parameters) {
    const { argument, name, place } = parameter;
    const value = Object.hasOwn(input, argument) ? input[argument] : undefined;
    if (place === 'path') parts.set(name, pathPart(value ?? '', parameter));
    else if (value === undefined || value === null) continue;
    else if (place === 'header') {
      const text = joined(value, parameter);
      headers.set(
        name,
        /^[ -~]*$/.test(text) ? text : refuse(argument, 'is a header, so it must be one line of ASCII.'),
      );
    } else {
      for (const [key, text] of queryPairs(value, parameter))
        url.searchParams.append(isHostsQuery(key, source) ? refuse(argument, `cannot set "${key}".`) : key, text);
    }
  }
  const path = template.replace(/\{([^{}]+)\}/g, (_, name: string) => parts.get(name) ?? '');
  url.pathname = url.pathname.replace(/\/$/, '') + path;

  const { body_type } = plan;
  const body = body_type && input.body !== undefined ? bodyOf(body_type, input.body) : undefined;
  for (const pair of Object.entries(source.headers)) headers.set(...pair);
  if (body_type && typeof body === 'string') headers.set('content-type', body_type);
  return { url, headers, body };
}
