// What an agent is sent for a turn: the person's message and files, after whatever it has missed.
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { OutsideTurn, PromptFile, Task } from '@belay/agent';
import { attachedImage } from '@belay/agent/attached';

const GO_ON = `You were interrupted while working on the message above, and have been restarted. Go on with it.
A call whose outcome is unknown may have run, as may one that is not listed: check before you repeat anything.`;

/** Agents' names for what belay's own commands do. */
const SYNONYMS: ReadonlyMap<string, string> = new Map([['compact', 'compress']]);

export interface Message {
  readonly text: string;
  readonly files: readonly PromptFile[];
  /** What happened between the last message and this one, oldest first. */
  readonly asides: readonly string[];
}

export function messageOf(turn: OutsideTurn): Message {
  if (turn.task) return { text: `/${turn.task.name} ${turn.task.argument}`, files: [], asides: [] };
  const asides: string[] = [];
  let message: Omit<Message, 'asides'> | undefined;
  for (const memo of turn.history()) {
    if (memo.kind === 'aside') asides.unshift(memo.text);
    if (memo.kind !== 'prompt') continue;
    if (message) break;
    message = memo;
  }
  return { text: '', files: [], ...message, asides };
}

/** The slash command that a message looks like. */
export function commandIn({ text }: Message): Task | undefined {
  const [, name, argument = ''] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text) ?? [];
  return name ? { name, argument } : undefined;
}

/** The command as this agent would have it, if it has such a one. */
export function commandFor({ name, argument }: Task, offered: readonly string[]): string | undefined {
  const own = [name, SYNONYMS.get(name)].find((each) => each && offered.includes(each));
  return own && `/${own} ${argument}`.trim();
}

/** `isNew`: the agent has seen none of the conversation. `wasSent`: it may have begun on this message before. */
export function withContext({ text, asides }: Message, turn: OutsideTurn, isNew: boolean, wasSent: boolean): string {
  const missed = isNew ? [turn.recap('earlier')] : asides;
  const since = wasSent ? [turn.recap('this turn'), GO_ON] : [];
  return [...missed.map(aside), text, ...since.map(aside)].filter(Boolean).join('\n\n');
}

export async function blocksOf(
  text: string,
  files: readonly PromptFile[],
  turn: OutsideTurn,
  takesImages: boolean,
): Promise<ContentBlock[]> {
  // By path, which every agent can follow. Gemini would put a linked file into its context whole, whatever its size.
  const listed = files.length > 0 && aside(`Attached, on this machine:\n${files.map(({ path }) => path).join('\n')}`);
  const blocks: ContentBlock[] = [{ type: 'text', text: [text, listed].filter(Boolean).join('\n\n') }];
  for (const { path } of takesImages ? files : []) {
    const image = await attachedImage(path, turn);
    if (image) blocks.push({ type: 'image', mimeType: image.type, data: image.base64 });
  }
  return blocks;
}

const aside = (text: string): string => text && `<belay>\n${text}\n</belay>`;
