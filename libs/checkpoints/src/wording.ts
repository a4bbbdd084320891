// Formats file counts, file names and checkpoints for messages.
import type { Checkpoint } from './catalogue.ts';
import { type Name, shown } from './names.ts';

const NAMED = 5;

export const files = (count: number): string => `${count.toLocaleString('en')} ${count === 1 ? 'file' : 'files'}`;

export function some(names: readonly Name[], most: number = NAMED): string {
  const rest = names.length > most ? [`${(names.length - most).toLocaleString('en')} more`] : [];
  return new Intl.ListFormat('en-GB').format([...names.slice(0, most).map(shown), ...rest]);
}

export const describe = ({ number, gist }: Checkpoint): string => `checkpoint ${number}, before “${gist}”`;
