import { HarnessError, oneLine, provider as providers, visible, type Provider } from '@harness/contracts';
import { calcPrice, type MatchLogic, type ModelPrice } from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';

/** What the offline catalogue knows of a model. */
interface Listing {
  prices?: ModelPrice;
  /** In tokens. */
  context_window?: number;
}

/** Entries expire because a listed price can change on a set date. */
const listings = new LRUCache<string, Listing>({ max: 256, ttl: 60_000 });

/** Splits `anthropic/claude-sonnet-4-6`. Throws `unknown_model`. */
export function parseModel(name: string): { provider: Provider; model: string } {
  const [, prefix, model] = /^(\w+)\/([\w.:@/[\]-]{1,200})$/.exec(name) ?? [];
  const provider = providers.options.find((option) => option === prefix);
  if (provider && model) return { provider, model };
  throw new HarnessError(
    'unknown_model',
    `"${oneLine(visible(name), 80)}" is not a model name. Write PROVIDER/MODEL, such as anthropic/claude-sonnet-4-6. ` +
      `The providers are: ${providers.options.join(', ')}.`,
  );
}

/** `claude-opus-4-0` and `claude-opus-4-20250514` are one model. */
function withoutRelease(model: string): string {
  return model.replace(/-(\d{4}-?\d\d-?\d\d|latest|0)$/, '');
}

function isAlias(match: MatchLogic, model: string): boolean {
  return 'or' in match ? match.or.some((each) => isAlias(each, model)) : 'equals' in match && match.equals === model;
}

/** The catalogue also matches by prefix, which would give an unknown model the price of a namesake. That is no listing. */
export function listingOf(provider: Provider, model: string): Listing {
  const key = `${provider}/${model}`;
  let listing = listings.get(key);
  if (!listing) {
    const found = calcPrice({}, model, { providerId: provider });
    const exact =
      found && (withoutRelease(found.model.id) === withoutRelease(model) || isAlias(found.model.match, model));
    listing = exact ? { prices: found.model_price, context_window: found.model.context_window } : {};
    listings.set(key, listing);
  }
  return listing;
}
