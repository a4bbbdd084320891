// Tells a mover what a conversation needs, how large it is, and what would stay behind.
import { existsSync } from 'node:fs';
import { listRunningJobs, type Status } from '@belay/conversation';
import { MOVE_FORMAT, type Request, type Summary } from '@belay/wire';
import { findMovable, loadTransfers, type MoveContext } from './context.ts';
import { listAttachments, listFiles } from './list-attachments.ts';
import { findRunner, isCancelledByMove } from './runner.ts';

export async function checkSource(context: MoveContext, request: Request<'move-check'>): Promise<void> {
  const { conversations, home, stream } = context;
  const summary = findMovable(context, request.conversation);
  const { id: conversation, title, workspace, moved } = summary;
  if (moved) return stream.send({ type: 'moved', conversation, forwarding: moved });
  const { transcript, environment } = conversations.get(summary);
  const settings = context.settings(environment);
  const scope = { workspace, folder: home.conversation(conversation), settings: () => settings };
  const files = await (await loadTransfers(context)).describe(scope);
  const { status } = transcript;
  stream.send({
    type: 'move-source',
    conversation,
    format: MOVE_FORMAT,
    title,
    workspace,
    needs: { ...findRunner(status), mode: status.chosenMode },
    bytes: measure(context, summary),
    files,
    staysBehind: [...(await listLeft(context, summary)), ...files.staysBehind.map(toPhrase)],
    losses: listLosses(status),
    protectedPaths: files.protectedFiles,
  });
}

const toPhrase = (sentence: string): string => sentence.replace(/\.$/, '');

/** The workspace is not counted, because only the target knows how much of it is needed. */
function measure({ store, home }: MoveContext, summary: Summary): number {
  const members = [summary.id, ...store.movedRows.listChildren(summary.id)];
  const stored = members.flatMap((id) => store.lineage.ancestry(id)).map((rows) => store.movedRows.measure(rows));
  const files = listAttachments(store, summary, home.root).flatMap((attachment) => [...listFiles(attachment)]);
  return [...stored, ...files.map(({ size }) => size)].reduce((sum, bytes) => sum + bytes, 0);
}

const count = (number: number, noun: string, rest: string): string[] =>
  number > 0 ? [`${number} ${noun}${number === 1 ? '' : 's'}${rest}`] : [];

async function listLeft({ store, checkpoints, home }: MoveContext, summary: Summary): Promise<string[]> {
  const recorded = (await checkpoints?.())?.list(summary.id) ?? [];
  return [
    ...(existsSync(home.policy) ? ["the machine's policy, so its rules and budget no longer apply"] : []),
    ...count(recorded.length, 'checkpoint', ', so /undo cannot reach back past the move'),
    ...count(store.grants.rulesFor(summary).length, 'grant', ', so those questions are asked again'),
    ...store.attachedFiles.addedRoots(summary.id, 'write').map((path) => `the added folder ${path}`),
    ...count(store.shares.list(summary.id).length, 'share', ', which the move ends'),
  ];
}

const listLosses = (status: Status): string[] => [
  ...listRunningJobs(status).map(({ id, command }) => `job ${id} (${command})`),
  ...status.queue.filter(({ task }) => isCancelledByMove(task)).map(({ body }) => `the queued ${body.text}`),
];
