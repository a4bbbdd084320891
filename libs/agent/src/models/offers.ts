// The models that the settings can use, for a person to choose from.

import type { Environment } from '@belay/home';
import { ANTHROPIC_MODELS } from '@earendil-works/pi-ai/providers/anthropic.models';
import { GOOGLE_MODELS } from '@earendil-works/pi-ai/providers/google.models';
import { OPENAI_MODELS } from '@earendil-works/pi-ai/providers/openai.models';
import type { Offers } from '../agent.ts';
import { keyedProviders, modelName } from './choice.ts';

/** OpenRouter's catalogue has hundreds, too many to load at start and to put in every page of a transcript. */
const LISTED = [ANTHROPIC_MODELS, OPENAI_MODELS, GOOGLE_MODELS];

/** The one in use comes first, and each provider's default before its others. */
export function offersFor(settings: Environment): Offers {
  const listed = LISTED.flatMap((catalogue): { provider: string; id: string }[] => Object.values(catalogue));
  const usable = keyedProviders(settings).flatMap(({ id: provider, defaultModel }) => {
    const others = listed.filter((model) => model.provider === provider).map(({ id }) => id);
    return [defaultModel, ...others].map((id) => `${provider}/${id}`);
  });
  return { models: [...new Set([modelName(settings) ?? [], usable].flat())].map((id) => ({ id })) };
}
