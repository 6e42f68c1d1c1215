import MiniSearch from 'minisearch';
import type { Catalogue, CatalogueEntry, SavedItem } from './catalogue.js';

const SUMMARY_CHARS = 160;
const INDEXED_CHARS = 2_000;

export const ASKS = { always: 'Asks the user first.', sometimes: 'May ask the user first.' };

export interface SearchHit {
  /** A function's path, or the name of a snippet or note. */
  path: string;
  kind: 'function' | SavedItem['kind'];
  description: string;
  asks?: CatalogueEntry['asks'];
}

const NONE: readonly SavedItem[] = [];
const indexes = new WeakMap<Catalogue, { saved: readonly SavedItem[]; hits: SearchHit[]; index: MiniSearch }>();

/** Splits `listIssues` and `list_issues` alike. */
const tokenize = (text: string): string[] => text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{N}]+/gu) ?? [];
const processTerm = (term: string): string => term.toLowerCase().replace(/(?<=\w{3})s$/, '');

/** The best matches first. An empty query lists from the start. The index is kept for as long as the same arrays are. */
export function searchCatalogue(
  catalogue: Catalogue,
  query: string,
  { saved = NONE, limit = 10 }: { saved?: readonly SavedItem[]; limit?: number } = {},
): SearchHit[] {
  let indexed = indexes.get(catalogue);
  if (indexed?.saved !== saved) {
    const hits: SearchHit[] = [
      ...catalogue.map(({ path, description, asks }) => ({ path, kind: 'function' as const, description, asks })),
      ...saved.map(({ name, kind, description }) => ({ path: name, kind, description })),
    ];
    const index = new MiniSearch({ fields: ['path', 'description'], tokenize, processTerm });
    index.addAll(
      hits.map(({ path, description }, id) => ({ id, path, description: description.slice(0, INDEXED_CHARS) })),
    );
    indexes.set(catalogue, (indexed = { saved, hits, index }));
  }
  const { hits, index } = indexed;
  const options = { boost: { path: 3 }, prefix: (term: string) => term.length > 2, fuzzy: 0.2 };
  const found = query.trim() ? index.search(query, options).map(({ id }) => hits[id as number]!) : hits;
  return found.slice(0, limit).map((hit) => ({ ...hit, description: summary(hit.description) }));
}

export function summary(description: string): string {
  const text = description.trim().replace(/\s+/g, ' ');
  return text.length > SUMMARY_CHARS ? `${text.slice(0, SUMMARY_CHARS).toWellFormed()}…` : text;
}

/** A function's line in a list. */
export function listed({ path, description, asks }: Omit<SearchHit, 'kind'>): string {
  return `// ${path}: ${summary(description)}${asks ? ` ${ASKS[asks]}` : ''}`;
}

export function missingPath(catalogue: Catalogue, path: string): string {
  const shown = summary(path);
  const near = searchCatalogue(catalogue, shown, { limit: 3 }).map((hit) => hit.path);
  return `There is no ${shown}. ${near.length > 0 ? `The nearest are ${near.join(', ')}.` : 'Try codemode.search.'}`;
}
