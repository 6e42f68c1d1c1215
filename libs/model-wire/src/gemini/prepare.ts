import { boundsOf, markupOf, spacingOf, withFields } from '../bounds.js';
import type { Backend, Outbound } from '../format.js';
import type { Request } from './request.js';
import { fitConfig } from './thinking.js';

export function prepare({ stream, generationConfig: given, ...input }: Request, { model, rules }: Backend): Outbound {
  const config = { ...given, thinkingConfig: fitConfig(given?.thinkingConfig, rules) };
  const json = JSON.stringify(input);

  const images: string[] = [];
  const documents: string[] = [];
  let extra_tokens = spacingOf([input.tools, config]) + Buffer.byteLength(JSON.stringify(config));
  for (const part of [...input.contents.flatMap(({ parts }) => parts), ...(input.systemInstruction?.parts ?? [])]) {
    const values = part.functionCall?.args ?? part.functionResponse?.response;
    if (values) extra_tokens += markupOf(values);
    for (const { inlineData } of [part, ...(part.functionResponse?.parts ?? [])])
      if (inlineData) (inlineData.mimeType.startsWith('image/') ? images : documents).push(inlineData.data);
  }
  const output = {
    max_output_tokens: config.maxOutputTokens,
    thinking_tokens: Math.max(0, config.thinkingConfig?.thinkingBudget ?? 0),
  };
  const address = `/models/${encodeURIComponent(model)}`;
  return {
    ...boundsOf({ json, images, documents, extra_tokens, dearest_input: 'input_tokens', ...output }, rules),
    encode: (maxOutputTokens) => ({
      path: `${address}:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
      body: withFields({ generationConfig: { ...config, maxOutputTokens } }, json),
    }),
    encodeCount: () => ({
      path: `${address}:countTokens`,
      body: Buffer.from(
        JSON.stringify({ generateContentRequest: { ...input, model: `models/${model}`, generationConfig: config } }),
      ),
    }),
  };
}
