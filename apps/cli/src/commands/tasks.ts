// `belay wait`, `belay answer` and `belay stop`.
import {
  answerQuestion,
  formatSubject,
  formatTitledForm,
  sanitize,
  sanitizeLine,
  stopTurn,
  waitForTurn,
} from '@belay/client';
import { formatValues, questionSchema } from '@belay/conversation';
import { final } from '@belay/wire';
import { atOwner } from '../connect/at-owner.ts';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { Context } from '../context.ts';
import { EXIT_STATUS } from '../exit-status.ts';
import { print, remark, shortenId } from '../output.ts';
import { printEvents } from './events.ts';
import { abortOnSignals } from './once.ts';

export async function wait(
  context: Context,
  id: string,
  flags: DestinationFlags & { readonly events?: boolean },
): Promise<number> {
  if (flags.events) {
    const { followTurn } = await import('@belay/client/follow-turn');
    return printEvents(async (emit) =>
      atOwner(context, id, flags, async (owner) =>
        followTurn(await resolveDestination(context, owner), id, emit, abortOnSignals().signal),
      ),
    );
  }
  return atOwner(context, id, flags, (owner) => printTurn(context, id, owner));
}

async function printTurn(context: Context, id: string, flags: DestinationFlags): Promise<number> {
  const destination = await resolveDestination(context, flags);
  const reconnecting = (): void => remark(`reconnecting to ${destination.machineName ?? 'the engine'}`);
  const { summary, replies, warnings, end } = await waitForTurn(destination, id, reconnecting);
  for (const warning of warnings) remark(warning);
  if (replies.length > 0) print(replies.join('\n\n').replace(/\n$/, ''));
  if (summary.state === 'waiting') {
    const machine = flags.host ? ` --host ${flags.host}` : flags.at ? ` --at ${flags.at}` : '';
    const { title = '', subject, fields, byHand } = questionSchema.safeParse(summary.question).data ?? {};
    const command = `belay answer ${shortenId(summary.id)}${machine} ${fields?.map(() => 'ANSWER').join(' ') ?? 'allow'}`;
    const asked = fields
      ? formatTitledForm(title, fields)
      : formatSubject(sanitizeLine(title), subject?.text ?? summary.doing ?? '');
    const advice =
      byHand && !fields
        ? ', which only a person can allow: answer it in a window, or on `belay board`'
        : `: \`${command}\` or \`deny\` answers it`;
    remark(`${asked}\nThe turn is waiting on that question${advice}.`);
    return EXIT_STATUS.question;
  }
  if (!end) throw final('no-turn', `${id} has had no turn yet, so there is nothing to wait for.`);
  if (end.outcome !== 'done') remark(end.sentence ?? 'The turn was stopped.');
  return EXIT_STATUS[end.outcome];
}

export async function answer(
  context: Context,
  conversation: string,
  words: readonly string[],
  flags: DestinationFlags & { readonly reason?: string; readonly question?: number },
): Promise<undefined> {
  const { reason, question: id } = flags;
  if (reason !== undefined && words.join(' ') !== 'deny')
    throw final('usage', '--reason is for deny: leave it out to allow.');
  if (reason?.trim() === '') throw final('usage', 'The reason is empty: give some text, or leave out --reason.');
  const answered = await atOwner(context, conversation, flags, async (owner) =>
    answerQuestion({ ...(await resolveDestination(context, owner)), conversation }, { words, reason, question: id }),
  );
  const { question, choice, values } = answered;
  const { title, subject, fields = [] } = question;
  if (values) remark(sanitize(formatValues(fields, values)));
  else remark(`${choice === 'allow' ? 'Allowed' : 'Denied'}: ${sanitizeLine(`${title} ${subject.text}`)}`);
}

export async function stop(context: Context, conversation: string, flags: DestinationFlags): Promise<undefined> {
  const wasRunning = await atOwner(context, conversation, flags, async (owner) =>
    stopTurn({ ...(await resolveDestination(context, owner)), conversation }),
  );
  remark(wasRunning ? 'Stopped.' : 'No turn was running.');
}
