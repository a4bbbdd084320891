// Error messages for notes between machines.
import { final, type Refusal, retryable } from './refusal.ts';

export const noteRefusals = {
  empty: (): Refusal => final('empty-note', 'The note is empty: pipe its text in, or name a file with --file.'),
  tooLong: (): Refusal =>
    final('note-too-long', 'The note is over the limit of 64 KiB: put the details in a file, and say where it is.'),
  notUtf8: (): Refusal => final('note-not-utf8', 'The note is not UTF-8 text: convert it, for example with iconv.'),
  unreadable: (path: string, cause: string): Refusal =>
    final('unreadable', `${path} cannot be read (${cause}): name a text file that you can open.`),

  noNote: (id: string): Refusal =>
    final('no-note', `There is no note ${id} here: \`belay link inbox\` and \`belay link outbox\` list them.`),
  ambiguous: (id: string): Refusal => final('ambiguous', `More than one note starts with ${id}: give more of its id.`),
  notOurs: (id: string): Refusal =>
    final('not-sent', `Note ${id} was received here, not sent: \`belay link outbox\` lists those that were.`),
  idReused: (id: string): Refusal =>
    final('id-reused', `Another note with the id ${id} is already stored there: send this text as a new note.`),

  badPeer: (peer: string): Refusal =>
    final('bad-peer', `"${peer}" cannot be a peer: name a paired machine, a device or an ssh destination.`),
  notPaired: (name: string): Refusal =>
    final('not-paired', `This device is not paired with ${name}: run \`belay ls --at ${name}\` to enter its code.`),
  noCaller: (peer: string): Refusal =>
    final(
      'no-device',
      `No device has connected to this machine as ${peer}: \`belay link inbox\` shows the name to reply to.`,
    ),
  revoked: (device: string): Refusal =>
    final(
      'revoked',
      `The device ${device} was revoked here, so no note goes to it: pair it again with \`belay pair\`.`,
    ),
  cannotDial: (device: string): Refusal =>
    final('cannot-dial', `${device} is a device that connects to this machine: its notes arrive without --from.`),
  late: (peer: string): Refusal =>
    retryable('no-answer', `${peer} did not answer in time: check that it is awake and online.`),
  stopped: (): Refusal => retryable('stopped', 'The attempt was stopped: `belay link retry --all` tries again.'),
  badReceipt: (peer: string): Refusal =>
    retryable('bad-receipt', `The receipt from ${peer} is not for the note that was sent: update belay there.`),

  linked: (path: string): Refusal =>
    final('unsafe-store', `${path} is a link or not a plain file, so notes are not kept there: move it away.`),
  foreign: (path: string): Refusal =>
    final(
      'unsafe-store',
      `${path} belongs to another user, so notes are not kept there: use a BELAY_HOME of your own.`,
    ),
};
