// `belay move`: the plan and the progress on stderr, and the outcome on stdout.
import { describeMoved, guideMove, type MoveDialogue, rememberEngine } from '@belay/client/follow';
import { connectForMove, type MoveEnd, reach } from '@belay/client/move';
import { SqliteDeviceStore } from '@belay/files';
import { BufferCollector } from '@belay/home';
import { deviceName } from '@belay/transports/local';
import { final, Refusal } from '@belay/wire';
import { canConfirm, confirm } from '../confirm.ts';
import { atOwner } from '../connect/at-owner.ts';
import { type Destination, type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import { ProgressLine } from '../connect/ssh-prompter.ts';
import type { Context } from '../context.ts';
import { EXIT_STATUS } from '../exit-status.ts';
import { Input } from '../input.ts';
import { print, remark, shortenId } from '../output.ts';
import { abortOnSignals } from './once.ts';

interface MoveFlags extends DestinationFlags {
  readonly toHost?: string;
  readonly toAt?: string;
  readonly toHere?: boolean;
  readonly yes?: boolean;
}

export async function move(context: Context, conversation: string, flags: MoveFlags): Promise<number> {
  const { toHost: host, toAt: at, toHere } = flags;
  if (host === undefined && at === undefined && !toHere)
    throw final('usage', 'Say where it goes: add --to-host DEST, --to-at NAME or --to-here.');
  const input = new Input();
  // `--relay` serves whichever machine is named by `--at` or `--to-at`.
  const target = await resolveDestination(context, { host, at, relay: at && flags.relay }, input);
  const from = at !== undefined && flags.at === undefined ? { ...flags, relay: undefined } : flags;
  const { signal } = abortOnSignals();
  try {
    await atOwner(context, conversation, from, async (owner) => {
      await moveBetween(context, conversation, await resolveDestination(context, owner, input), target, flags, signal);
    });
    return 0;
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'unanswered')) throw error;
    remark(error.message);
    return EXIT_STATUS.question;
  }
}

async function moveBetween(
  context: Context,
  conversation: string,
  from: Destination,
  to: Destination,
  { toHost, toHere = false, yes = false }: MoveFlags,
  signal: AbortSignal,
): Promise<void> {
  const { clock, environment, transport, machineOption } = to;
  const line = new ProgressLine();
  const ends: MoveEnd[] = [];
  try {
    // One at a time, since each dial may ask for a password.
    const [source, target] = [await open(from, ends, signal), await open(to, ends, signal)];
    await remember(context, to, target);
    const routes = toHost === undefined ? [] : [{ via: 'ssh' as const, address: transport.machine ?? '' }];
    const dir = toHere ? undefined : to.dir || undefined;
    const garbage = new BufferCollector();
    const passed = (bytes: number): void => garbage.moved(bytes);
    const options = { conversation, source, target, routes, dir, environment, passed, clock };
    const moved = await guideMove(options, createDialogue(line, yes, signal), signal);
    line.show(undefined);
    print(describeMoved(moved, target.machine, toHere));
    const command = ['belay chat', machineOption, '--conversation', shortenId(moved.conversation)];
    remark(`\`${command.filter(Boolean).join(' ')}\` opens it.`);
  } finally {
    line.show(undefined);
    for (const { engine } of ends) engine.close();
  }
}

async function open(destination: Destination, ends: MoveEnd[], signal: AbortSignal): Promise<MoveEnd> {
  const end = { engine: connectForMove(destination), machine: destination.machineName ?? deviceName() };
  ends.push(end);
  await reach(end, destination.clock, signal);
  return end;
}

/** This lets the device's windows find the target without dialling every machine, and name it if it is out of reach. */
async function remember({ home }: Context, { transport }: Destination, { engine }: MoveEnd): Promise<void> {
  if (!engine.greeting) return;
  const store = new SqliteDeviceStore(home);
  await rememberEngine(store, { address: transport.machine }, engine.greeting.welcome.engine);
  store.close();
}

function createDialogue(line: ProgressLine, yes: boolean, signal: AbortSignal): MoveDialogue {
  let lastStage: string | undefined;
  return {
    showPlan: (lines) => remark(lines.join('\n')),
    async confirm({ text, needsPerson }): Promise<boolean> {
      remark(text);
      if (yes && !needsPerson) return true;
      if (canConfirm()) return (await confirm('Go ahead?', signal)) === true;
      const advice = needsPerson
        ? '--yes does not cover those files, so run this in a terminal'
        : 'add --yes to go ahead';
      throw final('unanswered', `Nothing was moved: ${advice}.`);
    },
    progress(text, stage): void {
      if (process.stderr.isTTY || stage !== lastStage) line.show(`${text}…`);
      lastStage = stage;
    },
  };
}
