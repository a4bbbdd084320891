// Applies the changes of a conversation on another machine to a checkout on this device, or takes them back. It runs in
// the window's process, so each checkout has a store of checkpoints apart from the engine's, with a lock.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentEvent, ToolCall, Turn } from '@belay/agent';
import { PolicyCache } from '@belay/guard';
import { type Environment, type Home, makeFolder, takeLock } from '@belay/home';
import { type Clock, final } from '@belay/wire';
import { findCheckoutRoot, realPath } from '@belay/workspace';
import { RETENTION } from '../limits.ts';
import { Recorder } from '../record/recorder.ts';
import { Catalogue, toMainKey } from '../store/catalogue.ts';
import { Expiry } from '../store/expiry.ts';
import { WorkspaceQueue } from '../store/workspace-queue.ts';
import { Application, undoApply } from '../worktree/application.ts';
import { AppliedLog } from './applied-log.ts';
import { appliedStorePath, markUsed, sweepAppliedStores } from './applied-store.ts';
import { receiveChanges } from './incoming-source.ts';
import type { Offer } from './offer.ts';
import { remoteApplyRefusals } from './refusals.ts';

export { sweepAppliedStores } from './applied-store.ts';
export type { Offer } from './offer.ts';
export { readOffer } from './stream-offer.ts';

export interface ApplyQuestion {
  readonly title: string;
  readonly diff: string;
}

export interface ApplyHereOptions {
  readonly home: Home;
  readonly userHome: string;
  readonly clock: Clock;
  readonly settings: Environment;
  /** Any folder in the checkout. */
  readonly folder: string;
  /** What the user calls the conversation's machine. */
  readonly machine: string;
  /** The command that takes the apply back. */
  readonly undoCommand: string;
  readonly flags: { readonly markers?: boolean; readonly undo?: boolean; readonly yes?: boolean };
  readonly signal: AbortSignal;
  /** The conversation's id, or the start of it. */
  readonly conversation: string;
  /** `use` ends before any question is asked. An undo does not call this, so it works offline. */
  withOffer<Result>(use: (offer: Offer) => Promise<Result>): Promise<Result>;
  confirm(question: ApplyQuestion): Promise<boolean>;
}

/** Resolves with what to tell the user, or with undefined if they said no. Rejects with a refusal if it failed. */
export async function applyHere(options: ApplyHereOptions): Promise<string | undefined> {
  const { home, clock, settings, folder } = options;
  const checkout = findCheckoutRoot(realPath(folder)) ?? realPath(folder);
  const root = makeFolder(appliedStorePath(home.root, checkout));
  const lock = takeLock(join(root, 'lock'));
  if (!lock) throw remoteApplyRefusals.alreadyApplying(checkout);
  const previews = join(root, 'previews');
  rmSync(previews, { recursive: true, force: true });
  const [catalogue, log] = [new Catalogue(join(root, 'catalogue.db')), new AppliedLog(join(root, 'conversations'))];
  try {
    markUsed(root, checkout);
    const policies = new PolicyCache(home.policy);
    const queue = new WorkspaceQueue({ ...options, policies: (workspace) => policies.inForce(workspace) }, root);
    const expiry = new Expiry(catalogue, queue, clock, RETENTION, () => log.listBlobs());
    const result = await run(new Recorder(catalogue, queue, clock, expiry), log, checkout, previews, options);
    // Space that cannot be freed now is freed by the next apply.
    await expiry
      .afterGrowth(checkout, settings)
      .then(() => expiry.expireByAge(settings))
      .then(() => sweepAppliedStores(home.root, clock.now()))
      .catch(() => {});
    return result;
  } finally {
    catalogue.close();
    lock.release();
  }
}

async function run(
  recorder: Recorder,
  log: AppliedLog,
  workspace: string,
  folder: string,
  options: ApplyHereOptions,
): Promise<string | undefined> {
  const { flags, signal, settings, machine } = options;
  const events: AgentEvent[] = [];
  let isDenied = false;
  const permit = async ({ own, ask, diff = '' }: ToolCall): Promise<boolean> => {
    isDenied = !own && !(await options.confirm({ title: ask?.title ?? '', diff }));
    return !isDenied;
  };
  const createTurn = (conversation: string): Turn => ({
    ...{ workspace, folder, signal, permit, id: options.clock.now(), unloaded: signal },
    conversation: toMainKey(conversation),
    gist: flags.undo ? '/apply --undo' : `/apply from ${machine}`,
    task: { name: 'undo', argument: '' },
    settings: () => settings,
    history: () => [],
    steer: () => false,
    report: (event) => void events.push(event),
  });
  const logged = log.find(options.conversation) ?? options.conversation;
  const { turn, source } = flags.undo
    ? { turn: createTurn(logged), source: undefined }
    : await options.withOffer(async (offer) => {
        const turn = createTurn(offer.origin.conversation);
        return { turn, source: await receiveChanges(recorder, turn, offer, log, options) };
      });
  try {
    if (source) await new Application(recorder, turn, source).run(flags.markers === true, flags.yes === true);
    else log.noteUndo(logged, await undoApply(recorder, turn, flags.yes === true, `${workspace} on this device`));
  } finally {
    await recorder.afterTurn(turn);
  }
  const said = events.flatMap((event) => (event.type === 'notice' ? event.sentence : [])).join('\n');
  if (events.some((event) => event.type === 'result' && event.result.status !== 'ok')) throw final('not-applied', said);
  // Here /undo would take back the conversation's last turn, on its own machine.
  return isDenied ? undefined : said.replace('/undo reverses this', `${options.undoCommand} reverses this`);
}
