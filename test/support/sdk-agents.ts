import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';

/** A reply as an official SDK read it, in the same terms for each format. */
export interface Heard {
  text: string;
  thinking: string;
  calls: { name: string; input: unknown }[];
  usage: { input: number; cached: number; output: number };
}

/** One conversation, kept as an agent on that SDK would keep it. */
export interface SdkAgent {
  /** Asks for the next reply, and answers each of its calls with "done". */
  next(streamed: boolean): Promise<Heard>;
  count(): Promise<number | undefined>;
}

export interface SdkOptions {
  url: string;
  prompt: string;
  tools: string[];
  headers?: Record<string, string>;
  fetch?: typeof fetch;
}

const SCHEMA = { type: 'object' as const, properties: { path: { type: 'string' } } };
const SYSTEM = 'Be brief.';

function anthropic({ url, prompt, tools, headers, fetch }: SdkOptions): SdkAgent {
  const client = new Anthropic({
    baseURL: url,
    apiKey: 'fake',
    authToken: null,
    defaultHeaders: headers,
    fetch,
    maxRetries: 0,
  });
  const request = {
    model: 'alias',
    system: SYSTEM,
    messages: [{ role: 'user', content: prompt }] as any[],
    tools: tools.map((name) => ({ name, input_schema: SCHEMA })),
    thinking: { type: 'adaptive' as const },
  };
  return {
    count: async () => (await client.messages.countTokens(request)).input_tokens,
    async next(streamed) {
      const body = { ...request, max_tokens: 8000 };
      const { content, usage } = await (streamed
        ? client.messages.stream(body).finalMessage()
        : client.messages.create(body));
      const calls = content.filter((block) => block.type === 'tool_use');
      const results = calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: 'done' }));
      request.messages.push({ role: 'assistant', content }, { role: 'user', content: results });
      const cached = usage.cache_read_input_tokens!;
      return {
        text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
        thinking: content.map((block) => (block.type === 'thinking' ? block.thinking : '')).join(''),
        calls: calls.map(({ name, input }) => ({ name, input })),
        usage: {
          input: usage.input_tokens + usage.cache_creation_input_tokens! + cached,
          cached,
          output: usage.output_tokens,
        },
      };
    },
  };
}

function responses({ url, prompt, tools, headers, fetch }: SdkOptions): SdkAgent {
  const defaultHeaders = headers;
  const client = new OpenAI({
    baseURL: `${url}/v1`,
    apiKey: 'fake',
    organization: null,
    project: null,
    defaultHeaders,
    fetch,
    maxRetries: 0,
  });
  const request = {
    model: 'alias',
    instructions: SYSTEM,
    input: [{ role: 'user', content: prompt }] as any[],
    tools: tools.map((name) => ({ type: 'function' as const, name, parameters: SCHEMA, strict: false })),
    reasoning: { effort: 'medium' as const, summary: 'auto' as const },
  };
  return {
    count: async () => (await client.responses.inputTokens.count(request)).input_tokens,
    async next(streamed) {
      const { output, output_text, usage, error } = await (streamed
        ? client.responses.stream(request).finalResponse()
        : client.responses.create(request));
      if (error) throw new Error(error.message);
      const calls = output.filter((item) => item.type === 'function_call');
      // The SDK's stream helper adds a field of its own to what it parsed.
      request.input.push(...JSON.parse(JSON.stringify(output, (key, value) => (key === 'parsed' ? undefined : value))));
      request.input.push(...calls.map(({ call_id }) => ({ type: 'function_call_output', call_id, output: 'done' })));
      return {
        text: output_text,
        thinking: output
          .flatMap((item) => (item.type === 'reasoning' ? item.summary.map(({ text }) => text) : []))
          .join(''),
        calls: calls.map(({ name, arguments: json }) => ({ name, input: JSON.parse(json) })),
        usage: {
          input: usage!.input_tokens,
          cached: usage!.input_tokens_details.cached_tokens,
          output: usage!.output_tokens,
        },
      };
    },
  };
}

/** The SDK's own dispatcher cannot be reached from inside Jest. */
const plainFetch: typeof fetch = (url, init) => fetch(url, { ...init, dispatcher: undefined });

function gemini({ url, prompt, tools, headers, fetch = plainFetch }: SdkOptions): SdkAgent {
  const client = new GoogleGenAI({ apiKey: 'fake', vertexai: false, httpOptions: { baseUrl: url, headers, fetch } });
  const contents: any[] = [{ role: 'user', parts: [{ text: prompt }] }];
  const config = {
    systemInstruction: SYSTEM,
    tools: [{ functionDeclarations: tools.map((name) => ({ name, parametersJsonSchema: SCHEMA })) }],
    thinkingConfig: { includeThoughts: true },
  };
  return {
    count: async () => (await client.models.countTokens({ model: 'alias', contents })).totalTokens,
    async next(streamed) {
      const request = { model: 'alias', contents, config };
      const chunks = [];
      if (streamed) for await (const chunk of await client.models.generateContentStream(request)) chunks.push(chunk);
      else chunks.push(await client.models.generateContent(request));
      const parts = chunks.flatMap((chunk) => chunk.candidates?.[0]?.content?.parts ?? []);
      const calls = parts.flatMap(({ functionCall }) => functionCall ?? []);
      const results = calls.map(({ id, name }) => ({ functionResponse: { id, name, response: { output: 'done' } } }));
      // Gemini CLI keeps no thought parts.
      contents.push(
        { role: 'model', parts: parts.filter(({ thought, text }) => !thought && text !== '') },
        { role: 'user', parts: results },
      );
      const {
        promptTokenCount,
        cachedContentTokenCount = 0,
        candidatesTokenCount = 0,
        thoughtsTokenCount = 0,
      } = chunks.at(-1)!.usageMetadata!;
      return {
        text: parts.map(({ thought, text }) => (thought ? '' : text)).join(''),
        thinking: parts.map(({ thought, text }) => (thought ? text : '')).join(''),
        calls: calls.map(({ name, args }) => ({ name: name!, input: args })),
        usage: {
          input: promptTokenCount!,
          cached: cachedContentTokenCount,
          output: candidatesTokenCount + thoughtsTokenCount,
        },
      };
    },
  };
}

/** The providers' official SDKs, by the format that each speaks. */
export const sdkAgents = { anthropic, responses, gemini };
