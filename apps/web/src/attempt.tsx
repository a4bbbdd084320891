// Work that a person asked for, with whether it is under way and why it was refused.
import { sanitizeLine } from '@belay/client';
import { messageOf } from '@belay/wire';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

interface Attempt {
  readonly busy: boolean;
  readonly refusal: VNode | undefined;
  attempt(work: () => Promise<unknown>): void;
}

export function useAttempt(): Attempt {
  const [state, setState] = useState<{ busy: boolean; sentence?: string }>({ busy: false });
  return {
    busy: state.busy,
    refusal: state.sentence === undefined ? undefined : <Refused sentence={state.sentence} />,
    attempt(work): void {
      if (state.busy) return;
      setState({ busy: true });
      work().then(
        () => setState({ busy: false }),
        (error: unknown) => setState({ busy: false, sentence: messageOf(error) }),
      );
    },
  };
}

export function Refused({ sentence }: { readonly sentence: string }): VNode {
  return (
    <p class="refused" role="alert">
      <Sentence text={sentence} />
    </p>
  );
}

/** belay's own sentences put commands in backticks. */
export function Sentence({ text }: { readonly text: string }): VNode {
  const parts = sanitizeLine(text).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
