import { refuseIf } from '../provider.js';
import { isSealed } from '../signatures.js';
import { toolsOf, type Content, type GenerateBody } from './schema.js';

/** What Google documents as the signature of a call that its model did not make. */
const STAND_INS = ['skip_thought_signature_validator', 'context_engineering_is_the_way_to_go'];

function namesIn(content: Content | undefined, kind: 'functionCall' | 'functionResponse'): string {
  return (content?.parts ?? [])
    .flatMap((part) => part[kind]?.name ?? [])
    .toSorted()
    .join();
}

function checkCalls(contents: Content[]): void {
  for (const [at, content] of [...contents, undefined].entries()) {
    refuseIf(
      namesIn(content, 'functionResponse') !== namesIn(contents[at - 1], 'functionCall'),
      `contents.${at}: the function response parts must match the function call parts of the turn before.`,
    );
    refuseIf(
      namesIn(content, 'functionCall') && (content?.role !== 'model' || at === 0),
      `contents.${at}: a function call turn must come after a user turn or a function response turn.`,
    );
  }
}

function checkSignatures(contents: Content[], required: boolean): void {
  for (const { thoughtSignature: signature } of contents.flatMap(({ parts }) => parts)) {
    const standIn = STAND_INS.some((text) => signature === text || signature === btoa(text));
    refuseIf(signature && !standIn && !isSealed('gemini', signature), 'Corrupted thought signature.');
  }
  const typedAt = contents.findLastIndex(
    ({ role, parts }) => role === 'user' && parts.every((part) => !part.functionResponse),
  );
  for (const { parts } of contents.slice(typedAt + 1)) {
    const first = parts.find((part) => part.functionCall);
    refuseIf(
      required && first && !first.thoughtSignature,
      'Function call is missing a thought_signature in functionCall parts.',
    );
  }
}

/** Throws what the API answers to a request that has the right shape and still breaks a rule. */
export function checkRequest(body: GenerateBody, model: string): void {
  const { thinkingConfig: { thinkingBudget, thinkingLevel } = {}, responseMimeType } = body.generationConfig;
  const second = model.startsWith('gemini-2');
  const names = toolsOf(body).map(({ name }) => name);
  const calling = body.toolConfig?.functionCallingConfig;
  checkCalls(body.contents);
  checkSignatures(body.contents, !second);
  refuseIf(new Set(names).size < names.length, 'Duplicate function declaration found.');
  refuseIf(calling && names.length === 0, 'Function calling config is set without function_declarations.');
  refuseIf(
    calling?.allowedFunctionNames?.some((name) => !names.includes(name)),
    'allowed_function_names must be declared.',
  );
  refuseIf(
    thinkingLevel && thinkingBudget !== undefined,
    'You can only set one of thinking budget and thinking level.',
  );
  refuseIf(thinkingLevel && second, 'Thinking level is not supported for this model.');
  refuseIf(
    thinkingBudget === 0 && model.includes('-pro'),
    'Budget 0 is invalid. This model only works in thinking mode.',
  );
  refuseIf(
    second && names.length > 0 && responseMimeType === 'application/json',
    "Function calling with a response mime type: 'application/json' is unsupported",
  );
}
