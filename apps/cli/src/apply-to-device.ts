// Applies a remote conversation's changes to the checkout that belay was started in, for `belay apply` and for /apply.
import { homedir } from 'node:os';
import { type ApplyHereOptions, applyHere, type Offer, readOffer } from '@belay/checkpoints/apply-here';
import type { ApplyHereRequest, Greeting } from '@belay/client';
import { type Home, readSettings } from '@belay/home';
import { type OfferReply, type Request, refusals, remoteFileRefusals, systemClock } from '@belay/wire';
import { askToApply } from './ask-to-apply.ts';
import type { Destination } from './connect/destination.ts';
import { withConnection } from './connect/with-connection.ts';
import type { Context } from './context.ts';
import { shortenId } from './output.ts';

type Asked = Pick<ApplyHereOptions, 'conversation' | 'machine' | 'signal'>;

/** Resolves with undefined if the answer was no. */
export function applyFromShell(
  { home, folder }: Context,
  destination: Destination,
  options: Pick<ApplyHereOptions, 'conversation' | 'flags' | 'signal'>,
): Promise<string | undefined> {
  const request = { ...options, machine: destination.machineName ?? 'the other machine' };
  return applyHere({
    ...describeDevice(home, folder),
    ...request,
    undoCommand: `\`belay apply ${shortenId(options.conversation)} ${destination.machineOption} --undo\``,
    withOffer: (use) => withConnection(home, destination, (greeting) => useOffer(greeting, request, use)),
    confirm: (question) => askToApply(question, options.signal),
  });
}

/** `lend` takes the terminal from the window while the question is open. */
export async function applyFromWindow(
  home: Home,
  { greeting, ...options }: ApplyHereRequest,
  lend: (work: () => Promise<void>) => Promise<void>,
): Promise<string> {
  const request = { ...options, signal: new AbortController().signal };
  const said = await applyHere({
    ...describeDevice(home, process.cwd()),
    ...request,
    undoCommand: '/apply --undo',
    withOffer: (use) =>
      greeting ? useOffer(greeting, request, use) : Promise.reject(remoteFileRefusals.unreachable(request.machine)),
    async confirm(question): Promise<boolean> {
      let isAllowed = false;
      await lend(async () => {
        isAllowed = await askToApply(question);
      });
      return isAllowed;
    },
  });
  return said ?? 'Nothing was changed.';
}

function describeDevice(
  home: Home,
  folder: string,
): Pick<ApplyHereOptions, 'home' | 'folder' | 'userHome' | 'clock' | 'settings'> {
  return { home, folder, userHome: homedir(), clock: systemClock, settings: readSettings(home, process.env) };
}

async function useOffer<Result>(
  { connection }: Greeting,
  { conversation, machine, signal }: Asked,
  use: (offer: Offer) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const stream = connection.open<Request<'offer-changes'> | OfferReply>({ type: 'offer-changes', conversation });
  signal.addEventListener('abort', () => stream.end(refusals.interrupted()));
  try {
    return await use(await readOffer(stream, machine));
  } finally {
    stream.end();
  }
}
