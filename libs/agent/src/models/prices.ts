// Finds a model's price: the one that the user gave, the catalogue's, or none at all for a model on this machine.
import type { Environment } from '@belay/home';
import { isLoopback } from '@belay/wire';
import { estimateTokens } from '../context/history.ts';
import { configFile, type ModelConfig } from './config.ts';
import type { ModelRequest, Reply } from './model.ts';
import type { Price } from './provider.ts';

export const FREE: Price = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Names of models that cannot run on a user's machine, so a loopback address for one is a gateway or a tunnel. */
const HOSTED_ONLY = /(^|[/.])(claude-|gpt-[3-9]|o[1-9](-|$)|gemini-|grok-)|[-:]cloud$/i;

/** Undefined if the model may cost money, and nothing says how much. */
export function findPrice({ id, url, price }: ModelConfig, listed: Price | undefined): Price | undefined {
  if (price) return price;
  // The catalogue also has zero, or less, for routers and prepaid plans, so only its name shows that a model is free.
  if (listed && (listed.output > 0 || /[-:/]free$/.test(id))) return listed;
  return isLoopback(new URL(url).hostname) && !HOSTED_ONLY.test(id) ? FREE : undefined;
}

/** Prices a reply that came with no cost, as when a server counts no tokens. */
export function withCost(reply: Reply, { instructions, tools, items }: ModelRequest, price: Price | undefined): Reply {
  if (reply.cost > 0 || !price || price.input + price.output === 0) return reply;
  const output = estimateTokens(JSON.stringify(reply.content));
  // An image costs far less than its encoding would as text.
  const sent = (): string =>
    JSON.stringify([instructions, tools, items], (key, value) => (key === 'base64' ? '' : value));
  const input = reply.tokens ? Math.max(0, reply.tokens - output) : estimateTokens(sent());
  return { ...reply, cost: (input * price.input + output * price.output) / 1e6 };
}

export function describeMissingPrice({ name }: ModelConfig, settings: Environment): string {
  return (
    `The policy limits spending, but no price is known for ${name}: add \`"${name}" = { input = 3, output = 15 }\` ` +
    `under [prices] in ${configFile(settings)}, or set BELAY_MODEL_PRICES="${name}=3,15", on the engine's machine. ` +
    'Use its own prices in US dollars for a million tokens, or 0 if it is free.'
  );
}
