// The invariants that must hold once all faults have ended. Each check returns a description of any violation.
import { isDeepStrictEqual } from 'node:util';
import type { Block } from '@belay/client';
import type { ControlRequest, Entry } from '@belay/conversation';
import type { Receipt } from '@belay/guard';
import { findWords } from './events.ts';
import { lists, summaries } from './feed-invariants.ts';
import { listChildren, subAgents } from './sub-agent-invariant.ts';
import type { Truth, World } from './world.ts';

type Check = (world: World) => string | undefined;

const findDuplicate = (items: readonly unknown[]): unknown => items.find((item, index) => items.indexOf(item) < index);

const ofKind = <Kind extends Entry['kind']>(entries: readonly Entry[], kind: Kind): Entry<Kind>[] =>
  entries.filter((entry): entry is Entry<Kind> => entry.kind === kind);

/** Applies a check to each of the engine's conversations, with those of their sub-agents. */
const inEvery =
  (check: (truth: Truth, world: World) => string | undefined): Check =>
  (world) =>
    world.store
      .list()
      .map(({ id }) => world.truth(id))
      .flatMap((truth) => [truth, ...listChildren(truth, world)])
      .map((truth) => check(truth, world))
      .find(Boolean);

function retiredIn(requests: readonly ControlRequest[], by: 'withdrawal' | 'anything'): Set<string> {
  const edited = requests.flatMap(
    (request) => (request.kind === 'message' && by === 'anything' && request.replaces) || [],
  );
  return new Set([...edited, ...requests.flatMap((request) => (request.kind === 'withdraw' ? request.messages : []))]);
}

/** Each window shows the end of the engine's transcript, word for word. */
const replicas: Check = (world) => {
  const { entries } = world.truth();
  const expected = new Map<number, unknown>();
  for (const entry of entries) {
    const id = (entry.kind === 'reply' ? entry.continues : undefined) ?? entry.id;
    if (entry.kind === 'reply') expected.set(id, `${expected.get(id) ?? ''}${entry.text}`);
    if (entry.kind === 'message') expected.set(id, entry.message);
    if (entry.kind === 'result') expected.set(entry.call, entry.status);
    if (entry.kind === 'call') expected.set(id, 'open');
  }
  const summarize = (block: Block): [number, unknown][] => {
    if (block.kind === 'notice' || block.kind === 'end' || block.kind === 'plan') return [];
    return [[block.id, block.kind === 'reply' ? block.text : block.kind === 'call' ? block.status : block.message]];
  };
  // A stop may fall between the halves of a pair, so only the very end of an entry is excused.
  if (ofKind(entries, 'reply').some(({ text }) => text.slice(0, -1).includes('\ufffd'))) return 'a character was split';
  for (const { model } of world.windows) {
    const shown = model?.view.blocks.flatMap(summarize) ?? [];
    const from = model?.view.older ? (shown[0]?.[0] ?? 0) : 0;
    if (
      !isDeepStrictEqual(
        shown,
        [...expected].filter(([id]) => id >= from),
      )
    ) {
      return `window ${model?.window.id} differs from the engine`;
    }
  }
  return undefined;
};

const keyboard: Check = ({ windows }) => {
  const holders = windows.filter(({ model }) => !model?.view.watching).length;
  return holders === 1 ? undefined : `${holders} of ${windows.length} windows hold the keyboard`;
};

/** Each message that was not withdrawn, edited or handed back ran once, in its device's order. */
const messages: Check = (world) =>
  checkMessages(
    world.truth(),
    world.devices.map((device) => device.sentTo(world.truth().id)),
  );

export function checkMessages(
  { entries, outcomeOf }: Truth,
  sentByDevice: readonly ControlRequest[][],
): string | undefined {
  const ran = ofKind(entries, 'message').map(({ message }) => message);
  const retired = retiredIn(sentByDevice.flat(), 'anything');
  if (findDuplicate(ran)) return `${findDuplicate(ran)} ran twice`;
  for (const sent of sentByDevice) {
    const own = sent.filter((request) => request.kind === 'message');
    const lost = own.find(({ id }) => !ran.includes(id) && !retired.has(id) && (outcomeOf(id) ?? 'done') === 'done');
    if (lost) return `${lost.id} never ran`;
    const places = own.filter(({ steer, replaces }) => !steer && !replaces).map(({ id }) => ran.indexOf(id));
    if (places.filter((roots) => roots >= 0).some((roots, at, all) => roots < (all[at - 1] ?? 0)))
      return 'one overtook another';
    const withdrawn = sent
      .filter((request) => request.kind === 'withdraw')
      .filter(({ id }) => outcomeOf(id) === 'done');
    const ranAnyway = withdrawn.flatMap(({ messages }) => messages).find((id) => ran.includes(id));
    if (ranAnyway) return `${ranAnyway} ran after it was withdrawn`;
  }
  return undefined;
}

/**
 * In each conversation that a board started and nobody removed, every request reached the engine, and each message ran
 * once and in order. A task that was given back as refused did not run.
 */
const tasks: Check = (world) => {
  const { devices, store, takenBack, discarded } = world;
  const ids = new Set(devices.flatMap(({ sent }) => sent.map(({ conversation }) => conversation)));
  for (const id of ids) {
    if (id === world.truth().id || store.lineage.isRemoved(id)) continue;
    const truth = world.truth(id);
    const ranAnyway = ofKind(truth.entries, 'message').find(({ body }) => takenBack.includes(body.text));
    if (ranAnyway) return `${ranAnyway.message} ran, though it was given back`;
    const sent = devices.map((device) =>
      device
        .sentTo(id)
        .filter(
          (request) => !discarded.has(request.id) && !(request.kind === 'message' && takenBack.includes(request.text)),
        ),
    );
    const lost = sent.flat().find((request) => !truth.outcomeOf(request.id));
    const problem = lost ? `the ${lost.kind} ${lost.id} never reached ${id}` : checkMessages(truth, sent);
    if (problem) return problem;
  }
  return undefined;
};

/** Every typed word was sent, unless withdrawn. A word may be sent twice only if the user was asked to confirm. */
const drafts: Check = (world) => {
  const { id: conversation, entries, outcomeOf } = world.truth();
  const requests = world.devices.flatMap((device) => device.sentTo(conversation));
  const sent = requests.filter((request) => request.kind === 'message');
  const said = ofKind(entries, 'message').flatMap(({ body }) => findWords(body.text));
  const withdrawn = retiredIn(requests, 'withdrawal');
  const wordsIn = (chosen: (id: string) => boolean): string[] =>
    sent.filter(({ id }) => chosen(id)).flatMap(({ text }) => findWords(text));
  const dropped = [...wordsIn((id) => withdrawn.has(id)), ...world.givenUp];
  const lost = world.typed.find((word) => !said.includes(word) && !dropped.includes(word));
  if (lost) return `${lost} was typed and is nowhere`;
  const handedBack = wordsIn((id) => outcomeOf(id) !== 'done');
  const doubled = findDuplicate(said.filter((word) => !handedBack.includes(word)));
  return doubled ? `${doubled} was typed once and sent twice, unasked` : undefined;
};

/** A message that the engine agreed to hold for an edit started only if a hold on it was released. */
const holds: Check = (world) => {
  const { id: conversation, entries, outcomeOf } = world.truth();
  const requests = world.devices.flatMap((device) => device.sentTo(conversation));
  const all = requests.filter((request) => request.kind === 'hold');
  const released = requests.flatMap((request) => (request.kind === 'release' ? request.holds : []));
  for (const { message } of ofKind(entries, 'message')) {
    const own = all.filter(({ messages }) => messages.includes(message));
    const agreed = own.some(({ id }) => outcomeOf(id) === 'done');
    if (agreed && !own.some(({ id }) => released.includes(id))) return `${message} started while it was being edited`;
  }
  return undefined;
};

const questions: Check = inEvery(({ entries }, world) => {
  for (const { id, call } of ofKind(entries, 'question')) {
    const answers = ofKind(entries, 'answer').filter(({ question }) => question === id);
    const results = ofKind(entries, 'result').filter((result) => result.call === call);
    if (answers.length > 1 || results.length !== 1)
      return `${id} has ${answers.length} answers and ${results.length} results`;
    const name = ofKind(entries, 'call').find((entry) => entry.id === call)?.subject.text ?? '';
    if (world.ran.includes(name) && answers[0]?.choice !== 'allow') return `${name} ran without being allowed`;
  }
  return undefined;
});

const tools: Check = ({ ran }) => (findDuplicate(ran) ? `${findDuplicate(ran)} ran twice` : undefined);

/** Each call has one receipt, with the outcome that the transcript gives it, and none ran that was not allowed. */
const receipts: Check = (world) => {
  const made = world.guard.receipts();
  const doubled = findDuplicate(made.map(({ call }) => call));
  return doubled ? `${doubled} has two receipts` : inEvery((truth) => checkReceipts(truth, made, world))(world);
};

function checkReceipts({ entries }: Truth, made: readonly Receipt[], world: World): string | undefined {
  for (const { id, subject } of ofKind(entries, 'call')) {
    const receipt = made.find(({ call }) => call.endsWith(`/${subject.text}`));
    const status = ofKind(entries, 'result').find(({ call }) => call === id)?.status;
    if (receipt?.outcome !== status) return `${subject.text} ended ${status}, and its receipt says ${receipt?.outcome}`;
    if (world.ran.includes(subject.text) && receipt?.decision !== 'allow') return `${subject.text} ran unallowed`;
  }
  return undefined;
}

export const INVARIANTS = {
  replicas,
  keyboard,
  messages,
  drafts,
  holds,
  questions,
  tools,
  receipts,
  lists,
  summaries,
  tasks,
  subAgents,
} as const;
export type Invariant = keyof typeof INVARIANTS;
