// A request that is no step of the conversation, such as for its title or its summary.
import type { Turn } from '../agent.ts';
import type { ModelRequest, Reply } from './model.ts';

export function onTheSide({ conversation, signal }: Turn, instructions: string, text: string): ModelRequest {
  const memos = [{ kind: 'prompt', text, files: [] }] as const;
  return { conversation, signal, instructions, memos, tools: [], isOnTheSide: true, onText: () => {} };
}

export function saidIn({ content }: Reply): string {
  return content
    .map((block) => (block.type === 'text' ? block.text : ''))
    .join('')
    .trim();
}
