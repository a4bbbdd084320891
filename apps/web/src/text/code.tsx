// Code, coloured once its grammar has loaded.
import { Grammars, parseHighlightRuns, sanitize, sanitizeLine } from '@belay/client';
import { createContext, type VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo } from 'preact/hooks';
import { CopyButton } from '../ui/copy-button.tsx';
import { useAction } from '../ui/use-action.tsx';
import { Signal, useRedraw } from '../ui/use-changes.ts';
import { withLongLines } from './long-lines.tsx';

/** Longer code is not coloured, because a block is highlighted from the start each time that it grows. */
const MAX_HIGHLIGHTED_LENGTH = 20_000;

export class Highlighter extends Signal {
  readonly grammars: Grammars = new Grammars(true, () => this.changed());
}

export const HighlighterContext = createContext<Highlighter | undefined>(undefined);

export function Code({ text, language }: { readonly text: string; readonly language: string }): VNode {
  const highlighter = useContext(HighlighterContext);
  const redraw = useRedraw();
  const { highlight, loading } = highlighter?.grammars.get(language) ?? {};
  useLayoutEffect(() => (loading ? highlighter?.subscribe(redraw) : undefined), [loading]);
  const code = sanitize(text);
  const runs = useMemo(() => {
    if (!highlight || code.length > MAX_HIGHLIGHTED_LENGTH) return withLongLines(code);
    return [...parseHighlightRuns(highlight(code))].map((run, index) =>
      run.scope ? (
        <span key={index} class={run.scope}>
          {run.text}
        </span>
      ) : (
        run.text
      ),
    );
  }, [code, highlight]);
  return (
    <figure class="code">
      <Caption language={language} code={code} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <pre tabIndex={0}>{runs}</pre>
    </figure>
  );
}

function Caption({ language, code }: { readonly language: string; readonly code: string }): VNode {
  const { refusal, attempt } = useAction();
  return (
    <figcaption>
      {refusal ?? sanitizeLine(language)}
      <CopyButton text={code} label="Copy code" attempt={attempt} />
    </figcaption>
  );
}
