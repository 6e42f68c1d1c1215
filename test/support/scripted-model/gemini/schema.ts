import { z } from 'zod';

const functionName = z.string().regex(/^[A-Za-z_][\w.:-]{0,127}$/);
const count = z.union([z.int(), z.string()]).optional();

/** The subset of OpenAPI that `parameters` takes. JSON Schema's other keywords are refused there. */
const openApiSchema: z.ZodType = z.lazy(() =>
  z.strictObject({
    type: z
      .string()
      .regex(/^(string|number|integer|boolean|array|object|null)$/i)
      .optional(),
    properties: z.record(z.string(), openApiSchema).optional(),
    items: openApiSchema.optional(),
    anyOf: z.array(openApiSchema).optional(),
    nullable: z.boolean().optional(),
    ...Object.fromEntries([
      ...['enum', 'required', 'propertyOrdering'].map((name) => [name, z.array(z.string()).optional()]),
      ...['title', 'description', 'format', 'pattern'].map((name) => [name, z.string().optional()]),
      ...['default', 'example', 'minimum', 'maximum'].map((name) => [name, z.unknown().optional()]),
      ...['Items', 'Length', 'Properties'].flatMap((name) => [
        [`min${name}`, count],
        [`max${name}`, count],
      ]),
    ]),
  }),
);

const part = z
  .strictObject({
    text: z.string().optional(),
    inlineData: z.strictObject({ mimeType: z.string(), data: z.base64() }).optional(),
    fileData: z.looseObject({ fileUri: z.string() }).optional(),
    functionCall: z
      .strictObject({ id: z.string().optional(), name: functionName, args: z.looseObject({}).optional() })
      .optional(),
    functionResponse: z
      .strictObject({
        id: z.string().optional(),
        name: functionName,
        response: z.looseObject({}),
        parts: z.array(z.looseObject({})).optional(),
      })
      .optional(),
    thought: z.boolean().optional(),
    thoughtSignature: z.string().optional(),
  })
  .refine(
    ({ thought: _thought, thoughtSignature: _signature, ...data }) => Object.keys(data).length === 1,
    "required oneof field 'data' must have one initialized field",
  );
const parts = z.array(part).min(1, 'contents.parts must not be empty');
const content = z.strictObject({ role: z.enum(['user', 'model']).default('user'), parts });

const declaration = z
  .strictObject({
    name: functionName,
    description: z.string().optional(),
    parameters: openApiSchema.optional(),
    parametersJsonSchema: z.looseObject({ type: z.literal('object') }).optional(),
  })
  .refine(
    (each) => !(each.parameters && each.parametersJsonSchema),
    'parameters and parametersJsonSchema are mutually exclusive',
  );

const generationConfig = z.strictObject({
  maxOutputTokens: z.int().min(1).max(65_536).optional(),
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  topK: z.int().optional(),
  candidateCount: z.int().min(1).max(8).optional(),
  stopSequences: z.array(z.string()).max(5).optional(),
  seed: z.int().optional(),
  presencePenalty: z.number().optional(),
  frequencyPenalty: z.number().optional(),
  responseMimeType: z.string().optional(),
  responseSchema: openApiSchema.optional(),
  responseJsonSchema: z.unknown().optional(),
  thinkingConfig: z
    .strictObject({
      includeThoughts: z.boolean().optional(),
      thinkingBudget: z.int().min(-1).max(32_768).optional(),
      thinkingLevel: z
        .string()
        .regex(/^(minimal|low|medium|high)$/i)
        .optional(),
    })
    .optional(),
});

const contents = z.array(content).min(1, 'contents is not specified');

export const generateBody = z.strictObject({
  model: z.string().optional(),
  contents,
  systemInstruction: z.strictObject({ role: z.string().optional(), parts }).optional(),
  tools: z.array(z.strictObject({ functionDeclarations: z.array(declaration) })).default([]),
  toolConfig: z
    .strictObject({
      functionCallingConfig: z.strictObject({
        mode: z.enum(['AUTO', 'ANY', 'NONE', 'VALIDATED']).optional(),
        allowedFunctionNames: z.array(functionName).optional(),
      }),
    })
    .optional(),
  safetySettings: z.array(z.looseObject({})).optional(),
  generationConfig: generationConfig.default({}),
});

/** Tools and instructions can be counted only inside a whole request, which then names its model. */
export const countBody = z.union([
  z.strictObject({ contents }),
  z.strictObject({ generateContentRequest: generateBody.extend({ model: z.string().startsWith('models/') }) }),
]);

export type Content = z.output<typeof content>;
export type GenerateBody = z.output<typeof generateBody>;

export function toolsOf({ tools }: GenerateBody): { name: string; schema: unknown }[] {
  return tools
    .flatMap(({ functionDeclarations }) => functionDeclarations)
    .map(({ name, parameters, parametersJsonSchema }) => ({ name, schema: parametersJsonSchema ?? parameters }));
}
