// The words for a tool call's outcome, and its output made legible.

import type { CallBlock } from '../view.ts';
import { sanitizeLine } from './sanitize.ts';

export const UNKNOWN_OUTCOME = 'The outcome is unknown: it may or may not have run, and it was not run again.';
/** What these found is for the model: the summary says enough, and unfolding shows the rest. */
export const QUIET_TOOLS: readonly string[] = ['read', 'grep', 'list'];

export function outcomeOf({ status, summary = '' }: CallBlock): string {
  const word = ['waiting', 'failed', 'denied', 'stopped'].includes(status) ? status : '';
  const text = sanitizeLine(summary);
  return text.toLowerCase().includes(word) ? text : [word, text].filter(Boolean).join(' · ');
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

/** For legibility, not safety: a progress bar shows its last state, and colour codes leave no litter behind. */
export function outputLine(line: string): string {
  const text = line.trimEnd();
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it matches escape sequences
  return text.slice(text.lastIndexOf('\r') + 1).replace(/\x1b\[[0-?]*[ -/]*[@-~]/g, '');
}
