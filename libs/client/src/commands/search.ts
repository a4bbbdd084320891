// /search: lists the matches in a conversation, or shows one whole.
import { commandRefusals, type EngineMessage, type Hit, MAX_EXCERPT_LENGTH, MAX_QUERY_LENGTH } from '@belay/wire';
import { sanitizeLine } from '../text/sanitize.ts';
import { shortened } from '../text/status.ts';
import { ago } from '../text/time.ts';
import { columns, type Row } from './columns.ts';
import type { Command, CommandContext } from './command.ts';

const PAGE = 10;
const LINE_LENGTH = 52;
const WHO_LENGTH = 10;
/** `#3` opens a match, and `+10` skips so many. */
const ARGUMENT = /^(.*?)(?:\s+([#+])([1-9]\d{0,8}))?$/s;

export const search: Command = {
  name: 'search',
  description: 'find words anywhere in this conversation',
  run(context, argument): void | Promise<void> {
    if (argument === '') return context.prompt('/search ');
    if (argument.length > MAX_QUERY_LENGTH)
      throw commandRefusals.usage('search', `at most ${MAX_QUERY_LENGTH} characters`);
    return find(context, argument);
  },
};

/** After the words that were last listed, a number refers to that list. Elsewhere it may be a word: `ticket #12`. */
async function find(context: CommandContext, argument: string): Promise<void> {
  const [, query = '', sign, number = 0] = ARGUMENT.exec(argument) ?? [];
  if (!sign || query !== context.window.inquiries.listed) {
    const page = await pageOf(context, argument, 0);
    if (!sign || page.hits.length > 0) return list(context, argument, 0, page);
  }
  if (sign === '#') await open(context, query, Number(number));
  else list(context, query, Number(number), await pageOf(context, query, Number(number)));
}

function pageOf({ window, view }: CommandContext, query: string, skip: number): Promise<EngineMessage<'hits'>> {
  const request = { conversation: view.conversation, query, skip, most: PAGE, length: LINE_LENGTH };
  return window.inquiries.one({ type: 'search', ...request }, 'hits');
}

function list({ window, say }: CommandContext, query: string, skip: number, page: EngineMessage<'hits'>): void {
  const { hits, more, until } = page;
  window.inquiries.listed = query;
  const rows = hits.map((hit, index): Row => [`#${skip + index + 1} ${sourceOf(hit)}`, sanitizeLine(hit.text)]);
  const lines = [
    hits.length > 0 ? columns(rows) : `Nothing ${skip > 0 ? 'more ' : ''}in this conversation has those words.`,
    hits.length > 0 &&
      `/search ${query} #${skip + 1} shows one whole${more ? `, and +${skip + PAGE} older ones` : ''}.`,
    until !== undefined &&
      `Time ran out, so nothing older than ${ago(until)} was searched: \`belay export\` has it all.`,
  ];
  say(lines.filter(Boolean).join('\n'));
}

async function open({ window, view, say }: CommandContext, query: string, number: number): Promise<void> {
  const request = { conversation: view.conversation, query, skip: number - 1, most: 1, length: MAX_EXCERPT_LENGTH };
  const [hit] = (await window.inquiries.one({ type: 'search', ...request }, 'hits')).hits;
  say(hit ? `${sourceOf(hit)}:\n\n${hit.text.trim()}` : `There is no match #${number}: /search ${query} lists them.`);
}

const sourceOf = ({ who, at }: Hit): string => `${shortened(sanitizeLine(who), WHO_LENGTH)}, ${ago(at)}`;
