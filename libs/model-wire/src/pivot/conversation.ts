import { z } from 'zod';
import { readJson } from '../read-json.js';
import type { Seal } from './seal.js';

export type JsonObject = Record<string, unknown>;

export interface Text {
  type: 'text';
  text: string;
}

/** An image or a PDF. */
export interface Media {
  type: 'media';
  media_type: string;
  /** Base64. */
  data: string;
}

export interface Call {
  type: 'call';
  /** Empty if the agent gave none. */
  id: string;
  name: string;
  input: JsonObject;
}

export interface Result {
  type: 'result';
  id: string;
  /** Finds the call where ids do not. */
  name?: string;
  content: (Text | Media)[];
  is_error: boolean;
}

export type Part = Text | Media | Call | Result | { type: 'thought'; seal: Seal };

export interface Turn {
  role: 'user' | 'assistant';
  parts: Part[];
}

export interface Tool {
  name: string;
  description?: string;
  schema: JsonObject;
}

export type Effort = 'low' | 'medium' | 'high';

/** A request in no format: what each agent's format is read into, and each provider's is written from. */
export interface Conversation {
  system: string[];
  turns: Turn[];
  tools: Tool[];
  tool_choice: 'auto' | 'none' | 'required' | { name: string };
  one_call_at_most: boolean;
  max_output_tokens?: number;
  /** Absent when the agent asks for no thinking. */
  effort?: Effort;
  sampling: { temperature?: number; top_p?: number; top_k?: number };
  stop_sequences?: string[];
  /** The reply is to be JSON of this shape. A strict schema keeps to what providers can enforce. */
  json?: { schema: JsonObject; strict: boolean };
  /** The names of the hints that the provider will not get. Each step of a translation adds its own. */
  left_out: string[];
}

export const THINKING_TOKENS: Record<Effort, number> = { low: 2048, medium: 8192, high: 24_576 };

export function effortOfBudget(tokens: number): Effort {
  if (tokens <= THINKING_TOKENS.low) return 'low';
  return tokens <= THINKING_TOKENS.medium ? 'medium' : 'high';
}

/** The nearest of the levels that every provider has. */
export function effortOfLevel(level: string): Effort {
  if (level === 'minimal' || level === 'low') return 'low';
  return level === 'medium' ? 'medium' : 'high';
}

export const textPart = (text: string): Text => ({ type: 'text', text });

/** Not every format has a place for instructions in the middle, and moving them to the front would spoil the cache. */
export const lateInstruction = (text: string): Text => textPart(`<system-reminder>\n${text}\n</system-reminder>`);

export function inlinePart(media_type: string, data: string): Text | Media {
  if (media_type.startsWith('text/')) return textPart(Buffer.from(data, 'base64').toString());
  if (media_type.startsWith('image/') || media_type === 'application/pdf') return { type: 'media', media_type, data };
  throw new Error(`data of type ${media_type} cannot be translated for this model`);
}

export const isImage = ({ media_type }: Media): boolean => media_type.startsWith('image/');

export const dataUrl = ({ media_type, data }: Media): string => `data:${media_type};base64,${data}`;

export function textOf(parts: Part[]): string {
  return parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
}

/** For a format that has no flag for a failed call. */
export function resultText({ content, is_error }: Result): string {
  return `${is_error ? 'Error: ' : ''}${textOf(content)}`;
}

export function mediaOf(parts: Part[]): Media[] {
  return parts.filter((part) => part.type === 'media');
}

const anyObject = z.looseObject({});

/** Arguments that are no JSON object are kept as text, so that the tool refuses them and the model sees why. */
export function inputOf(json: string): JsonObject {
  return readJson(anyObject, json || '{}') ?? { malformed_arguments: json };
}

/** The names of those fields that have a value. */
export function namesIn(fields: object): string[] {
  return Object.entries(fields).flatMap(([name, value]) => (value === undefined || value === null ? [] : [name]));
}

/** Keeps the sampling settings that a provider takes, and notes the others as left out. */
export function takeSampling(
  { sampling, left_out }: Conversation,
  ...taken: (keyof Conversation['sampling'])[]
): Conversation['sampling'] {
  left_out.push(...namesIn(sampling).filter((name) => !taken.some((each) => each === name)));
  return Object.fromEntries(taken.map((name) => [name, sampling[name]]));
}
