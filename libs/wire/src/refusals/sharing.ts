// Refusals about shares. Those for a guest say nothing about the machine, its folders or its other conversations.
import { final, type Refusal, retryable } from './refusal.ts';

export type ShareEnding = 'expired' | 'ended' | 'removed' | 'moved';

const ENDINGS: Readonly<Record<ShareEnding, string>> = {
  expired: 'This share has expired',
  ended: 'The owner has ended this share',
  removed: 'This share has ended, because the conversation was removed',
  moved: 'This share has ended, because the conversation was moved',
};

export const shareRefusals = {
  notServing: (machine: string, hasRelay: boolean): Refusal =>
    final(
      'not-serving',
      `A guest connects through a relay, and ${machine} is not serving through one: run ` +
        (hasRelay
          ? '`belay serve --detach` there, and share again.'
          : '`belay serve --detach --relay URL` there, and share again. `belay relay deploy` makes a relay.'),
    ),
  badSpan: (typed: string): Refusal =>
    final('usage', `"${typed}" is not a span from a second to 30 days: write it like 30m, 8h or 7d.`),
  tooMany: (most: number): Refusal =>
    final('too-many-shares', `This machine has ${most} shares already: end one, which \`belay devices\` lists there.`),
  notShared: (): Refusal => final('no-share', 'This conversation is not shared, so there is nothing to end.'),
  noGuest: (name: string): Refusal =>
    final('no-share', `There is no guest ${name}: /share list and \`belay devices\` name the guests.`),
};

export const guestRefusals = {
  readOnly: (): Refusal => final('guest', 'A guest can only watch the conversation that was shared.'),
  over: (why: ShareEnding): Refusal => final('share-over', `${ENDINGS[why]}: ask for a new link to watch again.`),
  tooManyWindows: (most: number): Refusal =>
    retryable('guest-limit', `A guest can have ${most} windows open: close another one.`),
  unavailable: (): Refusal => retryable('guest-wait', 'The conversation cannot be read at present: try again soon.'),

  badLink: (): Refusal => final('bad-link', 'That is not the link of a share: copy all of it, in quotes in a shell.'),
  needsCode: (): Refusal => final('no-code', 'This link needs its code: ask the person who sent it.'),
  notConnected: (name: string): Refusal =>
    retryable('not-connected', `${name} is offline: the conversation can be watched when it is back.`),
  malformedCode: (): Refusal =>
    final('malformed-code', 'A code is 8 digits, like 42-715-302: try again, as this used up no guess.'),
  wrongCode: (_name: string, left: number): Refusal =>
    left > 0
      ? final('wrong-code', `That is the wrong code: check it and try again (${left} left).`)
      : final('no-code', 'That is the wrong code, and was the last guess: ask for a new link.'),
  noCode: (): Refusal =>
    final('no-code', 'This link has expired, was ended or has been used on another device: ask for a new one.'),
};
