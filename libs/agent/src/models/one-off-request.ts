// One-off requests that are not steps of the conversation, such as for a title or a summary.
import type { Turn } from '../agent.ts';
import type { ModelRequest, Reply } from './model.ts';

export function oneOffRequest(turn: Turn, instructions: string, text: string): ModelRequest {
  const items = [{ kind: 'prompt', text, files: [] }] as const;
  const { conversation, signal } = turn;
  const onNotice = (sentence: string): void => turn.report({ type: 'notice', sentence });
  return { conversation, signal, instructions, items, tools: [], isOneOff: true, onText: () => {}, onNotice };
}

/** A server that does not separate thinking from the reply sends it as text, in these tags. */
const THINKING = /^\s*<think>.*?(<\/think>|$)/s;

export function replyText({ content }: Reply): string {
  return content
    .map((block) => (block.type === 'text' ? block.text : ''))
    .join('')
    .replace(THINKING, '')
    .trim();
}
