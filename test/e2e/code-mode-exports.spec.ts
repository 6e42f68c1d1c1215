import { readFileSync } from 'node:fs';
import { packagePath } from '@harness/platform';
import { chat, streamToText, toolDefinition } from '@tanstack/ai';
import { generateText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { codeTool as aiCodeTool } from 'harness-host/code-mode/ai';
import { codeTool as tanstackCodeTool } from 'harness-host/code-mode/tanstack';
import { z } from 'zod';
import { launchBrowser } from '../support/browser.js';

const code = `const attempt = (input) => tools.send_mail(input).catch((error) => error.code);
  return [await attempt({ to: 'ann' }), await attempt({ to: 'bob' }), await attempt({ to: 7 })]`;
const result = ['sent to ann', 'refused', 'invalid_input'];
const mail = {
  description: 'Sends mail',
  inputSchema: z.object({ to: z.string(), verb: z.string().default('sent') }),
  needsApproval: true,
};
const send = async ({ to, verb }) => `${verb} to ${to}`;
const approve = ({ input }) => input.to === 'ann';
const transformResult = async (wrapped) => ({ wrapped });

test('the AI SDK runs a program that asks before a gated tool', async () => {
  const tools = { 'send-mail': tool({ ...mail, execute: send }) };
  const model = new MockLanguageModelV3({
    doGenerate: {
      content: [{ type: 'tool-call', toolCallId: 'c', toolName: 'execute', input: JSON.stringify({ code }) }],
      finishReason: { unified: 'tool-calls' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    },
  });
  const { toolResults } = await generateText({
    model,
    prompt: 'Go.',
    tools: { execute: await aiCodeTool(tools, { approve, transformResult }) },
  });
  expect(toolResults[0].output.result).toEqual({ wrapped: result });
  expect(model.doGenerateCalls[0].tools[0].description).toContain(
    '/** Asks the user first. */ function send_mail(input: { to: string;',
  );
  await expect(aiCodeTool(tools)).rejects.toThrow('Pass an approve callback');
});

test('TanStack AI runs a program that asks before a gated tool', async () => {
  let answer;
  const adapter = {
    kind: 'text',
    name: 'scripted',
    model: 'scripted',
    async *chatStream({ messages }) {
      answer = messages.find(({ role }) => role === 'tool');
      const ids = { runId: 'r', threadId: 't', toolCallId: 'c', timestamp: 0 };
      yield { type: 'RUN_STARTED', ...ids };
      if (!answer) {
        yield { type: 'TOOL_CALL_START', ...ids, toolCallName: 'execute', toolName: 'execute' };
        yield { type: 'TOOL_CALL_ARGS', ...ids, delta: JSON.stringify({ code }) };
        yield { type: 'TOOL_CALL_END', ...ids };
      }
      yield { type: 'RUN_FINISHED', ...ids, finishReason: answer ? 'stop' : 'tool_calls' };
    },
  };
  const execute = tanstackCodeTool([toolDefinition({ name: 'send-mail', ...mail }).server(send)], {
    approve,
    transformResult,
  });
  await streamToText(chat({ adapter, threadId: 't', messages: [{ role: 'user', content: 'Go.' }], tools: [execute] }));
  expect(JSON.parse(answer.content).result).toEqual({ wrapped: result });
});

test('a page runs programs in a sandboxed frame, and outlives an endless one', async () => {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    const library = readFileSync(packagePath('dist/code-mode/browser.js'), 'utf8');
    const seen = await page.evaluate(
      async ([library, code]) => {
        const url = URL.createObjectURL(new Blob([library], { type: 'text/javascript' }));
        const { Engine, wrapTools } = await import(url);
        const engine = new Engine();
        const input_schema = { properties: { to: { type: 'string' } } };
        const tools = [{ name: 'send-mail', input_schema, needsApproval: true, execute: ({ to }) => `sent to ${to}` }];
        const endless = wrapTools(engine, [], { limits: { cpu_ms: 100 } }).execute('for (;;) {}');
        const stopped = await endless.catch(String);
        const { result } = await wrapTools(engine, tools, { approve: ({ input }) => input.to === 'ann' }).execute(code);
        const { result: standard } = await wrapTools(engine, [])
          .execute(`const url = new URL('/a', 'https://b.example');
          url.searchParams.set('q', new TextDecoder().decode(new TextEncoder().encode('é')));
          return [url, crypto.randomUUID().length]`);
        const frame = document.querySelector('iframe');
        const sandboxed = frame.contentDocument === null;
        engine.close();
        return { stopped, result, standard, sandboxed, left: frame.isConnected };
      },
      [library, code],
    );
    expect(seen).toEqual({
      stopped: expect.stringContaining('endless loop'),
      result,
      standard: ['https://b.example/a?q=%C3%A9', 36],
      sandboxed: true,
      left: false,
    });
  } finally {
    await browser.close();
  }
});
