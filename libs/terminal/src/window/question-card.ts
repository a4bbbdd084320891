// Draws a question's card: the full command or diff, and the keys that answer it.
import {
  type Choice,
  describeTypedAnswer,
  formatDuration,
  type Grammars,
  GUEST_QUESTION_HINT,
  languageOf,
  MINUTE,
  type Question,
  StyledDiff,
  showInvisibles,
} from '@belay/client';
import type { AnswerState } from '../input/answer-keys.ts';
import { BLANK, dim, type Row, type Span, span } from '../rows/row.ts';
import { prefixRows, wrapExactly, wrapProse, wrapWords } from '../rows/wrap.ts';
import { drawDiffLine } from '../transcript/diff.ts';
import type { FrameTime } from './frame-time.ts';

const EDGE: Row = [span('┃ ', 'yellow')];
export const EDGE_WIDTH = 2;
const KEYS: readonly (readonly [Choice, string])[] = [
  ['allow', 'y'],
  ['always', 'a'],
  ['deny', 'n'],
];

interface Body {
  readonly question: number;
  readonly width: number;
  /** False if it was drawn while its diff's grammar was loading. */
  readonly isColoured: boolean;
  /** Empty once the body has been written to the scrollback. */
  readonly rows: readonly Row[];
}

export class QuestionCard {
  readonly #grammars: Grammars | undefined;
  #body: Body | undefined;

  constructor(grammars?: Grammars) {
    this.#grammars = grammars;
  }

  /** If the card needs more than `height` rows, its body is written once to the scrollback above it. */
  draw(
    question: Question,
    answerState: AnswerState,
    time: FrameTime,
    width: number,
    height: number,
  ): { finished: Row[]; live: Row[] } {
    const room = width - EDGE_WIDTH;
    const waited = time.since(question.since, MINUTE);
    const name = span(showInvisibles(question.title), 'bold');
    const title = wrapWords(waited > 0 ? [name, dim(` waiting ${formatDuration(waited)}`)] : [name], room);
    const choices = drawChoices(question, answerState, room);
    let body = this.#body;
    const isColoured = !question.diff || !this.#grammars?.get(languageOf(question.subject)).loading;
    const isOutdated = body?.width !== width || body.isColoured !== isColoured;
    if (body?.question !== question.id || (isOutdated && body.rows.length > 0)) {
      body = { question: question.id, width, isColoured, rows: drawBody(question, room, this.#grammars) };
    }
    const tall = body.rows.length > 0 && title.length + body.rows.length + choices.length + 2 > height;
    const finished = tall ? [BLANK, ...withBorder([...wrapWords([name], room), ...body.rows])] : [];
    this.#body = tall ? { ...body, rows: [] } : body;
    const shown = this.#body.rows.length > 0 ? this.#body.rows : [[dim('↑ in full above; scroll to read it')]];
    return { finished, live: [BLANK, ...withBorder([...title, ...shown, BLANK, ...choices])] };
  }

  /** Call when the conversation is redrawn, because a body in the scrollback is then no longer just above the card. */
  forget(): void {
    this.#body = undefined;
  }
}

export function withBorder(rows: readonly Row[]): Row[] {
  return prefixRows(rows, EDGE, EDGE);
}

export function drawBody({ subject, reason, diff = '' }: Question, width: number, grammars?: Grammars): Row[] {
  const lines = subject.split('\n').map((line) => span(showInvisibles(line)));
  const styled = new StyledDiff(diff, subject, { isExact: true });
  const diffRows = styled.lines.flatMap((line) => drawDiffLine(styled, line, width - 2, grammars));
  // A line break ends a shell command and a soft wrap does not, so the two must look different.
  const rows = lines.flatMap((line) => prefixRows(wrapExactly([line], width - 2), [span('  ')], [dim('↪ ')]));
  const why = reason ? wrapWords([span(showInvisibles(reason), 'italic')], width) : [];
  return [...why, ...(subject || diff ? rows : []), ...prefixRows(diffRows, [span('  ')])];
}

export function drawChoices(question: Question, answerState: AnswerState, width: number): Row[] {
  const { always, answered } = question;
  if (question.isReadOnly) return [[dim(GUEST_QUESTION_HINT)]];
  if (answered) return [[span(answered, 'bold'), dim(' · waiting for the engine')]];
  const offered = KEYS.filter(([choice]) => choice !== 'always' || always);
  const keys = offered.flatMap(([choice, key]): Span[] => {
    const label = `${choice} (${key})`;
    if (answerState.state === 'armed') return [span(label, 'bold', 'cyan'), span('  ')];
    return [
      answerState.state === 'chosen' && answerState.choice === choice ? span(label, 'inverse') : dim(label),
      span('  '),
    ];
  });
  return [
    ...wrapWords(keys.slice(0, -1), width),
    ...(always ? wrapProse(`always covers ${showInvisibles(always)}`, width, [], 'dim') : []),
    [drawKeyHint(question, answerState)],
  ];
}

function drawKeyHint(question: Question, answerState: AnswerState): Span {
  if (answerState.state === 'unarmed') return dim('keys act after a pause in typing');
  if (answerState.state === 'armed') return dim(`press a key, or ${describeTypedAnswer(question)}`);
  return answerState.choice === 'always' ? span('enter confirms always · esc cancels', 'bold') : dim('esc cancels');
}
