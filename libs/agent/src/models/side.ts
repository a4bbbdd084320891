// A request that is no step of the conversation, such as for its title or its summary.
import type { Turn } from '../agent.ts';
import type { ModelRequest, Reply } from './model.ts';

export function onTheSide(turn: Turn, instructions: string, text: string): ModelRequest {
  const memos = [{ kind: 'prompt', text, files: [] }] as const;
  const { conversation, signal } = turn;
  const onNotice = (sentence: string): void => turn.report({ type: 'notice', sentence });
  return { conversation, signal, instructions, memos, tools: [], isOnTheSide: true, onText: () => {}, onNotice };
}

/** A server that does not part thinking from the reply sends it as text, in these tags. */
const THINKING = /^\s*<think>.*?(<\/think>|$)/s;

export function saidIn({ content }: Reply): string {
  return content
    .map((block) => (block.type === 'text' ? block.text : ''))
    .join('')
    .replace(THINKING, '')
    .trim();
}
