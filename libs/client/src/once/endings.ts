// The ways in which `--once` can end before its turn does.
export interface Ending {
  /** `question` means that it met a question that it could not answer. */
  readonly outcome: 'done' | 'stopped' | 'failed' | 'question';
  readonly sentence?: string;
}

export const DELIVERED: Ending = { outcome: 'done' };
export const EARLIER_QUESTION: Ending = {
  outcome: 'question',
  sentence:
    'An earlier turn is waiting on a question, so the message was not sent: answer it in a window, or pass --new.',
};
export const NEEDS_USER: Ending = {
  outcome: 'question',
  sentence: 'The turn is waiting on a question that --yes does not cover: answer it in a window.',
};
export const NEEDS_ANSWER: Ending = {
  outcome: 'question',
  sentence: 'The turn is waiting for your answer, which --yes never gives: answer in a window, or with `belay answer`.',
};
export const OWN_QUESTION: Ending = {
  outcome: 'question',
  sentence: 'The turn is waiting on a question: answer it in a window, or pass --yes next time.',
};
export const HELD_BY_STOP: Ending = {
  outcome: 'stopped',
  sentence: 'The queue is paused after a stop, so the message was withdrawn: send it again.',
};
export const HELD_BY_EDIT: Ending = {
  outcome: 'stopped',
  sentence:
    'The queue is waiting for an open edit, so the message was withdrawn: finish the edit in a window, or pass --new.',
};
export const REMOVED_ELSEWHERE: Ending = {
  outcome: 'stopped',
  sentence: 'Another window withdrew or edited the message before it ran.',
};
export const INTERRUPTED: Ending = {
  outcome: 'stopped',
  sentence: 'Interrupted, so the message was withdrawn or its turn stopped.',
};
export const UNCONFIRMED: Ending = {
  outcome: 'failed',
  sentence: 'The engine did not confirm the withdrawal, so the message may still run: check in a window.',
};
export const WAITS_FOR_ANSWER: Ending = {
  outcome: 'question',
  sentence: 'The turn is waiting on a question: answer it in a window, or with `belay answer`.',
};

export const movedMeanwhile = (conversation: string, machine: string, wasDelivered: boolean): Ending => ({
  outcome: 'failed',
  sentence:
    `The conversation has moved to ${machine}, ` +
    (wasDelivered ? 'and the message went with it' : 'and the message may not have reached it') +
    `: \`belay wait ${conversation.slice(0, 8)}\` follows its turn there.`,
});

export const changedElsewhere = (conversation: string, machine: string): Ending => ({
  outcome: 'failed',
  sentence:
    `The turn has finished on ${machine}, so what it changed there is not in this folder: ` +
    `\`belay apply ${conversation.slice(0, 8)}\` brings it.`,
});
