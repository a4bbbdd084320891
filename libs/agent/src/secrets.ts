// Keeps model keys from tools, and out of what tools print (E4).
import type { Environment } from './agent.ts';
import { PROVIDERS } from './models/providers.ts';

export const REDACTED = '[redacted by belay]';

const MODEL_KEYS: readonly string[] = [
  ...PROVIDERS.flatMap((provider) => provider.keyVariables),
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_OAUTH_TOKEN',
  'OPENAI_ADMIN_KEY',
];
/** Anything shorter is a placeholder such as `ollama` or `none`, and hiding it would mangle ordinary text. */
const SHORTEST_SECRET = 8;

export function toolEnvironment(settings: Environment): Environment {
  return Object.fromEntries(
    Object.entries(settings).filter(([name]) => !name.startsWith('BELAY_') && !MODEL_KEYS.includes(name)),
  );
}

export function secretsIn(settings: Environment): string[] {
  return Object.entries(settings)
    .filter(([name]) => MODEL_KEYS.includes(name) || /^BELAY_\w*(KEY|TOKEN)$/.test(name))
    .map(([, value]) => value?.trim() ?? '')
    .filter((value) => value.length >= SHORTEST_SECRET);
}

export interface Redactor {
  /** Holds back an ending that could be the start of a secret, until the next piece shows whether it is. */
  push(text: string): string;
  end(text?: string): string;
}

export function redactor(secrets: readonly string[]): Redactor {
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((secret) => secret.replace(/\W/g, '\\$&')).join('|') || '(?!)', 'g');
  let held = '';

  function undecidedFrom(text: string, from: number): number {
    for (let index = Math.max(from, text.length - (longestFirst[0]?.length ?? 0)); index < text.length; index++) {
      const ending = text.slice(index);
      if (secrets.some((secret) => secret.length > ending.length && secret.startsWith(ending))) return index;
    }
    return text.length;
  }

  return {
    push(piece: string): string {
      const text = held + piece;
      let cut = undecidedFrom(text, 0);
      for (const { index, 0: secret } of text.matchAll(pattern)) {
        if (index < cut && index + secret.length > cut) cut = undecidedFrom(text, index + secret.length);
      }
      held = text.slice(cut);
      return text.slice(0, cut).replace(pattern, REDACTED);
    },
    end: (piece = ''): string => (held + piece).replace(pattern, REDACTED),
  };
}

export function redacted(text: string, settings: Environment): string {
  return redactor(secretsIn(settings)).end(text);
}

/** Decodes and redacts a stream. This comes before any cutting, which could leave half a key unrecognised. */
export async function* redactedText(bytes: AsyncIterable<Uint8Array>, settings: Environment): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  const redact = redactor(secretsIn(settings));
  for await (const chunk of bytes) yield redact.push(decoder.decode(chunk, { stream: true }));
  yield redact.end(decoder.decode());
}
