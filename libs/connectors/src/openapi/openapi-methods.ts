import { messageOf } from '@harness/contracts';
import {
  descriptionOf,
  fieldsOf,
  itemsOf,
  type Definition,
  type Method,
  type OpenApiSource,
  type Parameter,
  type RequestPlan,
  type Schema,
} from '../definition.js';
import { Names } from '../names.js';
import { followed } from '../references.js';
import { PATTERN, SchemaImporter } from '../schema-importer.js';
import { firstServer, keyNames, type OpenApiDocument } from './document.js';
import { isHostsHeader, isHostsQuery, JSON_TYPE } from './request.js';

/** TRACE is missing because it echoes the request's headers. */
const VERBS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options'];
const IDEMPOTENCY_HEADER = /^(x-)?idempotency[-_]?(key|token)$/i;
const BODY_TYPES = [JSON_TYPE, /^application\/x-www-form-urlencoded/, /^multipart\/form-data/, /./];

type Fields = Record<string, unknown>;

/** Turns one document's operations into methods. */
class OperationReader {
  readonly schemas = new SchemaImporter();
  private readonly names = new Names();
  private readonly ownHeaders: string[];

  constructor(
    private readonly document: OpenApiDocument,
    private readonly source: OpenApiSource,
  ) {
    const configured = Object.keys(source.headers).map((name) => name.toLowerCase());
    this.ownHeaders = [...configured, ...keyNames(document, 'header')];
  }

  /** Throws the reason why the operation cannot be a method. */
  method(verb: string, path: string, item: Fields): Method {
    const operation = fieldsOf(item[verb]);
    const request: RequestPlan = { verb: verb.toUpperCase(), path: path.replace(/#.*/s, ''), parameters: [] };
    const read_only = verb === 'get' || verb === 'head';
    const properties = new Map<string, Schema>();
    const required: string[] = [];

    const body = read_only ? {} : followed(this.document, operation.requestBody);
    const offered = Object.keys(fieldsOf(body.content));
    const [body_type] = BODY_TYPES.flatMap((pattern) => offered.filter((type) => pattern.test(type)));
    if (body_type) {
      request.body_type = body_type.includes('*') ? 'application/json' : body_type;
      properties.set('body', this.schemaOf(fieldsOf(fieldsOf(body.content)[body_type]), body.description));
      if (body.required === true) required.push('body');
    }

    for (const declared of this.parametersOf(request.path, item, operation)) {
      const name = String(declared.name);
      const place = declared.in as Parameter['place'];
      if (place === 'header' && IDEMPOTENCY_HEADER.test(name)) request.idempotency_header = name;
      else if (this.isArgument(name, place)) {
        let argument = name;
        while (properties.has(argument) || argument === '__proto__') argument = `${place}_${argument}`;
        const style = declared.content
          ? 'json'
          : ((declared.style as string) ?? (place === 'query' ? 'form' : 'simple'));
        request.parameters.push({
          argument,
          name,
          place,
          style,
          explode: Boolean(declared.explode ?? style === 'form'),
        });
        properties.set(argument, this.parameterSchema(declared));
        if (declared.required === true || place === 'path') required.push(argument);
      }
    }

    const target = `${request.verb} ${path}`;
    const { operationId, summary, description } = operation;
    return {
      name: this.names.take(typeof operationId === 'string' && operationId ? operationId : `${verb} ${path}`),
      description: descriptionOf(summary, description, target),
      target,
      read_only,
      input_schema: {
        type: 'object',
        properties: Object.fromEntries(properties),
        required,
        additionalProperties: false,
      },
      output_schema: this.resultSchema(operation),
      request,
    };
  }

  /** An operation's own parameters replace its path's, and a part of the path that none declares is a string. */
  private parametersOf(path: string, item: Fields, operation: Fields): Fields[] {
    const inPath = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name);
    const implied = inPath.map((name) => ({ name, in: 'path', schema: { type: 'string' } }));
    const all = [...implied, ...itemsOf(item.parameters), ...itemsOf(operation.parameters)]
      .map((each) => followed(this.document, each))
      .filter(({ name, in: place }) => typeof name === 'string' && (place !== 'path' || inPath.includes(name)));
    return [...new Map(all.map((each) => [JSON.stringify([each.in, each.name]), each])).values()];
  }

  private isArgument(name: string, place: string): boolean {
    if (place === 'header') return !isHostsHeader(name) && !this.ownHeaders.includes(name.toLowerCase());
    return place === 'query' ? !isHostsQuery(name, this.source) : place === 'path';
  }

  private parameterSchema(declared: Fields): Schema {
    const schema = this.schemaOf(
      fieldsOf(Object.values(fieldsOf(declared.content))[0] ?? declared),
      declared.description,
    );
    // A result gives such an id as a string when a number cannot hold it.
    const isLong = schema.type === 'integer' && fieldsOf(declared.schema).format === 'int64';
    return isLong ? { ...schema, type: ['integer', 'string'], [PATTERN]: '^-?\\d+$' } : schema;
  }

  private schemaOf({ schema }: Fields, about?: unknown): Schema {
    const description = descriptionOf(about);
    return { ...this.schemas.import(schema, this.document), ...(description && { description }) };
  }

  private resultSchema({ responses }: Fields): Schema | undefined {
    const [, success] = Object.entries(fieldsOf(responses)).find(([status]) => status.startsWith('2')) ?? [];
    const { $ref } = fieldsOf(success);
    if (typeof $ref === 'string' && !$ref.startsWith('#')) return undefined;
    const content = Object.entries(fieldsOf(followed(this.document, success).content));
    const [, json] = content.find(([type]) => JSON_TYPE.test(type) || type === '*/*') ?? [];
    return json === undefined ? undefined : this.schemaOf(fieldsOf(json));
  }
}

export function openApiMethods(
  document: OpenApiDocument,
  source: OpenApiSource,
): Pick<Definition, 'methods' | 'shared_schemas' | 'left_out'> {
  const reader = new OperationReader(document, source);
  const servers = [undefined, firstServer(document.servers), source.base_url.replace(/\/?(\?.*)?$/, '')];
  const methods: Method[] = [];
  const left_out: string[] = [];
  const attempt = (label: string, job: () => void): void => {
    try {
      job();
    } catch (error) {
      left_out.push(`${label}: ${messageOf(error)}.`);
    }
  };
  for (const [path, value] of Object.entries(fieldsOf(document.paths))) {
    if (path.startsWith('x-')) continue;
    attempt(path, () => {
      if (!path.startsWith('/')) throw new Error('a path must start with a slash');
      const item = followed(document, value);
      for (const verb of Object.keys(item).filter((key) => VERBS.includes(key))) {
        attempt(`${verb.toUpperCase()} ${path}`, () => {
          const server = firstServer(fieldsOf(item[verb]).servers ?? item.servers);
          if (!servers.includes(server)) throw new Error('it has a server of its own, which needs its own connector');
          methods.push(reader.method(verb, path, item));
        });
      }
    });
  }
  return { methods, shared_schemas: reader.schemas.shared, left_out };
}
