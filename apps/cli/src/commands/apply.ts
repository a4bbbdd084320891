// `belay apply`. For a conversation on another machine it merges the changes into the checkout on this device.
// Otherwise, and with --there, it runs /apply in the conversation and asks its question here.
import { runTask } from '@belay/client/run-task';
import { final } from '@belay/wire';
import { askToApply } from '../ask-to-apply.ts';
import { canConfirm } from '../confirm.ts';
import { atOwner } from '../connect/at-owner.ts';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { Context } from '../context.ts';
import { remark } from '../output.ts';

const UNANSWERED_STATUS = 3;

interface ApplyFlags extends DestinationFlags {
  readonly yes?: boolean;
  readonly markers?: boolean;
  readonly undo?: boolean;
  readonly there?: boolean;
}

interface Run {
  readonly conversation: string;
  readonly signal: AbortSignal;
}

const isRemote = ({ host, at }: DestinationFlags): boolean => host !== undefined || at !== undefined;

export async function apply(context: Context, conversation: string, flags: ApplyFlags): Promise<number> {
  if (flags.there && !isRemote(flags))
    throw final('usage', '--there is for another machine: add --host DEST or --at NAME.');
  const abort = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => abort.abort());
  const run = { conversation, signal: abort.signal };
  // A conversation that has moved is followed only if that cannot change which machine is written to.
  if (flags.there) return applyAtEngine(context, flags, run);
  return atOwner(context, conversation, flags, (owner) => {
    if (isRemote(owner)) return applyToDevice(context, owner, run);
    if (isRemote(flags)) throw final('usage', 'Nothing was applied. To apply it here, leave out --host and --at.');
    return applyAtEngine(context, owner, run);
  });
}

async function applyToDevice(context: Context, flags: ApplyFlags, { conversation, signal }: Run): Promise<number> {
  const destination = await resolveDestination(context, flags);
  const { applyFromShell } = await import('../apply-to-device.ts');
  const said = await applyFromShell(context, destination, { conversation, flags, signal }).catch((error: unknown) =>
    Promise.reject(signal.aborted ? final('stopped', 'Stopped.') : error),
  );
  if (said === undefined) return reportDenied(flags);
  remark(said);
  return 0;
}

async function applyAtEngine(context: Context, flags: ApplyFlags, { conversation, signal }: Run): Promise<number> {
  const destination = await resolveDestination(context, flags);
  const argument = (['markers', 'undo', 'yes'] as const).flatMap((name) => (flags[name] ? `--${name}` : [])).join(' ');
  const { outcome, sentence } = await runTask({
    ...destination,
    target: { mode: 'existing', conversation },
    task: { name: 'apply', argument },
    signal,
    // The engine does not know how this device reaches it.
    notice: (text) =>
      remark(flags.there ? text.replace(' --undo`', ` --undo --there ${destination.machineOption}\``) : text),
    confirm: askToApply,
  });
  if (outcome === 'denied') return reportDenied(flags);
  if (outcome === 'stopped') remark('Stopped.');
  else if (sentence) remark(sentence);
  return outcome === 'done' ? 0 : 1;
}

/** Returns the exit status. */
function reportDenied({ yes }: ApplyFlags): number {
  const advice = yes ? '--yes does not cover those files: run this in a terminal' : 'add --yes to go ahead';
  remark(canConfirm() ? 'Nothing was changed.' : `Nothing was changed: ${advice}.`);
  return canConfirm() ? 1 : UNANSWERED_STATUS;
}
