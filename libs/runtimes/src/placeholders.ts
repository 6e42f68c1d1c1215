/** What `{{NAME}}` can stand for in a runtime's launch settings. */
export const PLACEHOLDERS = ['model_url', 'api_key', 'wire_alias', 'home', 'runtime', 'node'] as const;
export type Placeholders = Record<(typeof PLACEHOLDERS)[number], string>;

const PLACEHOLDER = /\{\{(\w+)\}\}/g;

export function unknownPlaceholders(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, name = '']) =>
    PLACEHOLDERS.some((known) => known === name) ? [] : name,
  );
}

export function fillPlaceholders(text: string, values: Placeholders): string {
  return text.replace(PLACEHOLDER, (_whole, name: keyof Placeholders) => values[name]);
}
