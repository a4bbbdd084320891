// A question's card: the full command or diff, and the buttons that answer it (C8).
import {
  AnswerDelay,
  type Choice,
  formatDuration,
  GUEST_QUESTION_HINT,
  MINUTE,
  type Question,
  SECOND,
  type Surface,
  showInvisibles,
} from '@belay/client';
import { systemClock } from '@belay/wire';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Diff } from '../text/diff.tsx';
import { Icon, keepFocus } from '../ui/icon.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { useNow, useRedraw } from '../ui/use-changes.ts';
import { useInView, useSeen } from '../ui/use-in-view.ts';
import { scrollByPage } from './use-stray-keys.ts';

const KEYS: Readonly<Record<Choice, string>> = { deny: 'n', always: 'a', allow: 'y' };

const FormCard = onDemand(async () => (await import('./form-card.tsx')).FormCard);

interface CardProps {
  readonly surface: Pick<Surface, 'answer'>;
  readonly question: Question;
}

export function QuestionCard(props: CardProps): VNode {
  return props.question.fields ? <FormCard {...props} /> : <PermissionCard {...props} />;
}

function PermissionCard({ surface, question }: CardProps): VNode {
  const { id, title, reason, subject, diff, always, answered, since, isReadOnly } = question;
  const card = useRef<HTMLElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const [subjectEnd, end] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  // A command's last line can undo the sense of its first, so it cannot be allowed before its end has been on screen.
  const isRead = useSeen(subjectEnd);
  const hasMore = useInView(end) === false;
  const overflows = hasMore || (scroller.current?.scrollTop ?? 0) > 0;
  const showMore = (): void => void (scroller.current && scrollByPage(scroller.current, 1));
  const armed = useAnswerDelay(id);
  const waited = useNow(10 * SECOND) - since;
  const choices = (Object.keys(KEYS) as Choice[]).filter((choice) => choice !== 'always' || always);
  const answer = (choice: Choice): void => {
    if (choice !== 'deny' && !isRead) showMore();
    else if (armed) surface.answer(id, choice);
  };
  const body = useMemo(
    () => (
      <>
        {reason && <p class="reason">{showInvisibles(reason)}</p>}
        {/* A line break ends a command and a wrap does not, so each line hangs. */}
        <pre hidden={!subject}>
          {subject.split('\n').map((line, index) => (
            <span key={index}>{`${showInvisibles(line)}\n`}</span>
          ))}
        </pre>
        <div class="end-mark" ref={subjectEnd} />
        {diff && <Diff patch={diff} path={subject} isExact />}
        <div class="end-mark" ref={end} />
      </>
    ),
    [reason, subject, diff],
  );

  /** Handles keys only while the focus is in the card, so a letter meant for the composer never arrives here. */
  const press = (event: KeyboardEvent): void => {
    const choice = choices.find((each) => KEYS[each] === event.key);
    if (!choice || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (choice === 'always' && isRead) card.current?.querySelector<HTMLElement>('.always')?.focus();
    else answer(choice);
  };

  return (
    <section class="card" ref={card} aria-label="Question" onKeyDown={press}>
      <div role="alert">
        <h2>{showInvisibles(title)}</h2>
      </div>
      {waited > MINUTE && <small>waiting {formatDuration(waited - (waited % MINUTE))}</small>}
      <div class={reason || subject || diff ? 'question-text' : undefined}>
        <div class="question-body" ref={scroller} tabIndex={overflows ? 0 : -1}>
          {body}
        </div>
        {hasMore && (
          <button type="button" class="more-below" tabIndex={-1} onMouseDown={keepFocus} onClick={showMore}>
            <span>
              {isRead || isReadOnly ? 'More below' : 'Read to the end to allow'} <Icon name="down" />
            </span>
          </button>
        )}
      </div>
      {always && !answered && <p class="fine-print">always covers {showInvisibles(always)}</p>}
      {isReadOnly ? (
        <p role="status">{GUEST_QUESTION_HINT}</p>
      ) : answered ? (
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
              disabled={choice !== 'deny' && !isRead}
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

/** Whether the question may be answered now. */
function useAnswerDelay(question: number): boolean {
  const redraw = useRedraw();
  const [guard] = useState(() => new AnswerDelay(systemClock, redraw));
  useEffect(() => {
    const typed = (): void => {
      guard.restart();
      redraw();
    };
    guard.show(question);
    addEventListener('input', typed);
    return () => {
      guard.show(undefined);
      removeEventListener('input', typed);
    };
  }, [question]);
  return guard.answerable === question;
}
