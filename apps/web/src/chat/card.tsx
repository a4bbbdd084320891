// A question's card: exactly what is asked, whole, and the buttons that answer it (C8).
import { type Choice, duration, linesOf, MINUTE, type Question, revealed, SECOND, type Surface } from '@belay/client';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { useNow } from '../signal.ts';
import { Diff } from '../text/code.tsx';

/** A tap or a key that was on its way to something else must not land on an answer. */
const QUIET_MS = 1_000;
const KEYS: Readonly<Record<Choice, string>> = { deny: 'n', always: 'a', allow: 'y' };

export function Card({ surface, question }: { readonly surface: Surface; readonly question: Question }): VNode {
  const { id, title, subject, diff, always, answered, since } = question;
  const card = useRef<HTMLElement>(null);
  const armed = useQuiet();
  const waited = useNow(10 * SECOND) - since;
  const choices = (Object.keys(KEYS) as Choice[]).filter((choice) => choice !== 'always' || always);
  const answer = (choice: Choice): void => void (armed && surface.answer(id, choice));
  const body = useMemo(
    () => (
      <div class="asked">
        {/* A line break ends a command and a wrap does not, so each line hangs. */}
        <pre>
          {subject.split('\n').map((line, index) => (
            <span key={index}>{`${revealed(line)}\n`}</span>
          ))}
        </pre>
        {diff && <Diff lines={linesOf(revealed(diff))} />}
      </div>
    ),
    [subject, diff],
  );

  /** Only while the focus is in the card, so a letter meant for the composer never gets here. */
  const press = (event: KeyboardEvent): void => {
    const choice = choices.find((each) => KEYS[each] === event.key);
    if (!choice || event.ctrlKey || event.metaKey || event.altKey) return;
    if (choice === 'always') card.current?.querySelector<HTMLElement>('.always')?.focus();
    else answer(choice);
  };

  return (
    <section class="card" ref={card} aria-label="Question" onKeyDown={press}>
      <div role="alert">
        <h2>{revealed(title)}</h2>
      </div>
      {waited > MINUTE && <small>waiting {duration(waited - (waited % MINUTE))}</small>}
      {body}
      {always && !answered && <p class="fine">always covers {revealed(always)}</p>}
      {answered ? (
        <p role="status">
          <b>{answered}</b> · waiting for the engine
        </p>
      ) : (
        <fieldset class="choices" aria-label="Answers" aria-disabled={!armed}>
          {choices.map((choice) => (
            <button
              key={choice}
              type="button"
              class={`button ${choice}`}
              aria-keyshortcuts={KEYS[choice]}
              onClick={() => answer(choice)}
            >
              {choice} <kbd>{KEYS[choice]}</kbd>
            </button>
          ))}
        </fieldset>
      )}
    </section>
  );
}

/** True once the card has been up for a while with no typing. */
function useQuiet(): boolean {
  const [quiet, setQuiet] = useState(false);
  useEffect(() => {
    let timer: number | undefined;
    const wait = (): void => {
      setQuiet(false);
      clearTimeout(timer);
      timer = setTimeout(() => setQuiet(true), QUIET_MS);
    };
    wait();
    addEventListener('input', wait);
    return () => {
      clearTimeout(timer);
      removeEventListener('input', wait);
    };
  }, []);
  return quiet;
}
