// Follows forwarding records to the engine that owns a conversation now, and finishes each move on the way (M2).
import { type Forwarding, final, type Refusal, type Summary } from '@belay/wire';
import type { Greeting } from '../connection/engine-connection.ts';
import { readConversationList, streamReplies } from '../connection/one-off-requests.ts';
import type { DeviceStore } from '../device/device-store.ts';
import { finishMove } from '../move/finish-move.ts';
import type { MoveEnd } from '../move/move-end.ts';
import { sanitizeLine } from '../text/sanitize.ts';
import { findMachine, listAddressesOf, type MachineDirectory, type Reached } from './machine-directory.ts';

/** Records that lead round in a circle are given up after this many. */
const MAX_HOPS = 16;
/** An address from a record is offered for the user to paste only if a shell would read it as one plain word. */
const PLAIN_WORD = /^\w[\w@.:/-]*$/;

export interface Trail {
  readonly directory: MachineDirectory;
  readonly store: DeviceStore;
  /** The whole id. */
  readonly conversation: string;
  readonly forwarding: Forwarding;
  /** The engine that holds the record. */
  readonly source?: MoveEnd;
  readonly isThorough?: boolean;
  readonly signal?: AbortSignal;
}

export interface Owner extends Reached {
  readonly summary: Summary;
}

/** `conversation` may be the start of an id. */
export async function findSummary(greeting: Greeting, conversation: string): Promise<Summary | undefined> {
  const { conversations } = await readConversationList(streamReplies(greeting, { type: 'list' }));
  return conversations.find(({ id }) => id.startsWith(conversation));
}

export async function isOwner(greeting: Greeting, conversation: string): Promise<boolean> {
  const summary = await findSummary(greeting, conversation);
  return summary !== undefined && !summary.moved;
}

/** The caller closes the owner's connection. Throws a refusal that says where it went, if that is out of reach. */
export async function findOwner(trail: Trail): Promise<Owner> {
  const { directory, store, conversation, isThorough = true, signal } = trail;
  let { forwarding, source } = trail;
  const passed: Reached[] = [];
  try {
    while (passed.length < MAX_HOPS) {
      const { engine } = forwarding;
      // The conversation may have moved on from a machine that is now switched off.
      const isWanted = (greeting: Greeting): boolean | Promise<boolean> =>
        greeting.welcome.engine === engine || isOwner(greeting, conversation);
      const reached = await findMachine(directory, store, { engine, isThorough, isWanted });
      if (!reached) break;
      passed.push(reached);
      const { connection, machine, options, greeting } = reached;
      const target = { engine: connection, machine: machine.name };
      if (greeting.welcome.engine === engine && !forwarding.isStarted) {
        const { clock, environment } = options;
        await finishMove({ conversation, forwarding, source, target, environment, clock, signal });
      }
      const summary = await findSummary(connection.greeting ?? greeting, conversation);
      if (!summary) throw removedThere(conversation, machine.name);
      if (!summary.moved) {
        passed.pop();
        return { ...reached, summary };
      }
      [forwarding, source] = [summary.moved, target];
    }
    throw await outOfReach({ ...trail, forwarding });
  } finally {
    for (const { connection } of passed) connection.close();
  }
}

const removedThere = (conversation: string, machine: string): Refusal =>
  final(
    'moved-and-removed',
    `Conversation ${conversation.slice(0, 8)} moved to ${machine}, and was removed there: /fork goes on from this copy.`,
  );

async function outOfReach({ directory, store, conversation, forwarding }: Trail): Promise<Refusal> {
  const id = conversation.slice(0, 8);
  const [known] = await listAddressesOf(directory, store, forwarding.engine);
  const name = known?.name ?? sanitizeLine(forwarding.machine);
  const option = known ? (known.option ?? '') : suggestOption(forwarding);
  const command = `\`${['belay chat', option, `--conversation ${id}`].filter(Boolean).join(' ')}\``;
  const step = option === undefined ? `${command} on that machine opens it` : `${command} opens it there`;
  const why = known ? 'cannot reach now' : 'does not know';
  return final(
    known ? 'moved-unreachable' : 'moved-unknown',
    `Conversation ${id} has moved to ${name}, which this device ${why}: ${step}.`,
  );
}

function suggestOption({ routes }: Forwarding): string | undefined {
  const route = routes.find(({ address, relay = address }) => PLAIN_WORD.test(address) && PLAIN_WORD.test(relay));
  if (!route) return undefined;
  if (route.via === 'ssh') return `--host ${route.address}`;
  return `--at ${route.address}${route.relay ? ` --relay ${route.relay}` : ''}`;
}
