import { effortOfBudget, effortOfLevel, THINKING_TOKENS, type Effort } from '../pivot/conversation.js';
import type { Rules } from '../rules.js';
import type { GenerationConfig } from './request.js';

type Config = GenerationConfig['thinkingConfig'];

export function effortOf(config: Config): Effort | undefined {
  if (config?.thinkingLevel) return effortOfLevel(config.thinkingLevel.toLowerCase());
  const budget = config?.thinkingBudget ?? (config?.includeThoughts ? -1 : 0);
  if (budget === 0) return undefined;
  // A budget of -1 leaves it to the model.
  return budget < 0 ? 'medium' : effortOfBudget(budget);
}

export function configFor(effort: Effort | undefined, { thinking }: Rules): Config {
  if (!effort || thinking === 'none') return undefined;
  const amount =
    thinking === 'budget' ? { thinkingBudget: THINKING_TOKENS[effort] } : { thinkingLevel: effort.toUpperCase() };
  return { includeThoughts: true, ...amount };
}

/** The agent chose its setting for the model that it believes it has. Older ones take no level, and some must think. */
export function fitConfig(config: Config, rules: Rules): Config {
  const suits = rules.thinking === 'effort' || (rules.thinking === 'budget' && !config?.thinkingLevel);
  return suits && config?.thinkingBudget !== 0 ? config : configFor(effortOf(config), rules);
}
