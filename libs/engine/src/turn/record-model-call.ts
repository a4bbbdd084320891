// Records the end of each step, which is one call to the model, in the transcript and in the agent's history.
import type { Usage } from '@belay/agent';
import type { Transcript } from '../conversation/transcript.ts';
import type { TurnContext } from './turn-context.ts';

/** An outside agent has no `data` for the history, and may not know its usage. */
export function finishStep({ transcript, store, link }: TurnContext, data: unknown, usage: Usage | undefined): void {
  const { turn, provenModel } = transcript.status;
  const model = turn?.pinned?.model ?? transcript.status.model;
  transcript.commit(() => {
    if (data !== undefined) store.addHistory({ kind: 'step', data });
    const spent = transcript.status.usage?.cost ?? 0;
    if (usage) transcript.set({ usage: { ...usage, cost: spent + usage.cost } });
    link?.countStep(usage?.cost ?? 0);
    if (model !== provenModel) transcript.set({ provenModel: model });
    beginNextStep(transcript);
  });
}

export function addCost(transcript: Transcript, cost: number): void {
  const { usage } = transcript.status;
  if (usage) transcript.commit(() => transcript.set({ usage: { ...usage, cost: usage.cost + cost } }));
}

/** Marks the reply that has streamed since the last step as cut off. With `remember`, the model is told its text. */
export function cutStep({ transcript, store }: TurnContext, history: 'remember' | 'forget'): void {
  transcript.commit(() => {
    const step = transcript.status.turn?.step ?? transcript.nextId;
    const replies = transcript.since(step).filter((entry) => entry.kind === 'reply');
    const last = replies.at(-1);
    if (!last) return;
    transcript.append({ kind: 'cut', reply: last.continues ?? last.id });
    const text = replies.map((reply) => (reply.thought ? '' : reply.text)).join('');
    if (text && history === 'remember') store.addHistory({ kind: 'cut', text });
    beginNextStep(transcript);
  });
}

function beginNextStep(transcript: Transcript): void {
  const { turn } = transcript.status;
  if (turn) transcript.set({ turn: { ...turn, step: transcript.nextId } });
  transcript.endStream();
}
