// Code, coloured once its grammar has loaded, and unified diffs.
import { Grammars, runsOf, sanitize, sanitizeLine } from '@belay/client';
import { createContext, type VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { useAttempt } from '../attempt.tsx';
import { copyText } from '../device/desk.ts';
import { IconButton } from '../icon.tsx';
import { Signal, useRedraw } from '../signal.ts';

/** A block is coloured afresh each time that it grows. */
const LONGEST_COLOURED = 20_000;
const COPIED_MS = 1_500;
const DIFF_LINES: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

export class Colours extends Signal {
  readonly grammars: Grammars = new Grammars(true, () => this.changed());
}

export const ColoursContext = createContext<Colours | undefined>(undefined);

export function Code({ text, language }: { readonly text: string; readonly language: string }): VNode {
  const colours = useContext(ColoursContext);
  const redraw = useRedraw();
  const { highlight, loading } = colours?.grammars.get(language) ?? {};
  useLayoutEffect(() => (loading ? colours?.subscribe(redraw) : undefined), [loading]);
  const code = sanitize(text);
  const runs = useMemo(() => {
    if (!highlight || code.length > LONGEST_COLOURED) return code;
    return [...runsOf(highlight(code))].map((run, index) =>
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
      <pre>{runs}</pre>
    </figure>
  );
}

function Caption({ language, code }: { readonly language: string; readonly code: string }): VNode {
  const [copied, setCopied] = useState(false);
  const { refusal, attempt } = useAttempt();
  const copy = async (): Promise<void> => {
    await copyText(code);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  const label = copied ? 'Copied' : 'Copy code';
  return (
    <figcaption>
      {refusal ?? sanitizeLine(language)}
      <IconButton icon={copied ? 'check' : 'copy'} label={label} onClick={() => attempt(copy)} />
    </figcaption>
  );
}

/** The lines must be inert already. Those of one kind share an element, so that a long diff costs few. */
export function Diff({ lines }: { readonly lines: readonly string[] }): VNode {
  const groups: { kind: string | undefined; lines: string[] }[] = [];
  for (const line of lines) {
    const kind = DIFF_LINES[line.charAt(0)];
    const last = groups.at(-1);
    if (last && last.kind === kind) last.lines.push(line);
    else groups.push({ kind, lines: [line] });
  }
  return (
    <pre class="diff">
      {groups.map((group, index) => (
        <span key={index} class={group.kind}>{`${group.lines.join('\n')}\n`}</span>
      ))}
    </pre>
  );
}
