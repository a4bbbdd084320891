// A question's card: exactly what is asked, whole, and the keys that answer it.
import { type Choice, duration, linesOf, MINUTE, type Question, revealed } from '@belay/client';
import type { Arming } from './answer-keys.ts';
import { diffLine } from './diff.ts';
import type { Moment } from './moment.ts';
import { BLANK, dim, type Row, type Span, span } from './row.ts';
import { hang, prose, wrapExactly, wrapWords } from './wrap.ts';

const EDGE: Row = [span('┃ ', 'yellow')];
const EDGE_WIDTH = 2;
const KEYS: readonly (readonly [Choice, string])[] = [
  ['allow', 'y'],
  ['always', 'a'],
  ['deny', 'n'],
];

interface Body {
  readonly question: number;
  readonly width: number;
  /** Empty once it has been written to the scrollback. */
  readonly rows: readonly Row[];
}

export class Card {
  #body: Body | undefined;

  /** A card that needs more than `height` rows has its body written above it, once, where it can be scrolled. */
  draw(
    question: Question,
    arming: Arming,
    moment: Moment,
    width: number,
    height: number,
  ): { finished: Row[]; live: Row[] } {
    const room = width - EDGE_WIDTH;
    const waited = moment.since(question.since, MINUTE);
    const name = span(revealed(question.title), 'bold');
    const title = wrapWords(waited > 0 ? [name, dim(` waiting ${duration(waited)}`)] : [name], room);
    const choices = drawChoices(question, arming, room);
    let body = this.#body;
    if (body?.question !== question.id || (body.width !== width && body.rows.length > 0)) {
      body = { question: question.id, width, rows: drawBody(question, room) };
    }
    const tall = body.rows.length > 0 && title.length + body.rows.length + choices.length + 2 > height;
    const finished = tall ? [BLANK, ...edged([...wrapWords([name], room), ...body.rows])] : [];
    this.#body = tall ? { ...body, rows: [] } : body;
    const shown = this.#body.rows.length > 0 ? this.#body.rows : [[dim('↑ in full above; scroll to read it')]];
    return { finished, live: [BLANK, ...edged([...title, ...shown, BLANK, ...choices])] };
  }

  /** The conversation is being drawn afresh, so a body in the scrollback is no longer just above. */
  forget(): void {
    this.#body = undefined;
  }
}

function edged(rows: readonly Row[]): Row[] {
  return hang(rows, EDGE, EDGE);
}

function drawBody({ subject, diff = '' }: Question, width: number): Row[] {
  const lines = [...subject.split('\n').map((line) => span(revealed(line))), ...linesOf(revealed(diff)).map(diffLine)];
  // A line break ends a command and a wrap does not, so the two must look different.
  return lines.flatMap((line) => hang(wrapExactly([line], width - 2), [span('  ')], [dim('↪ ')]));
}

function drawChoices({ always, answered }: Question, arming: Arming, width: number): Row[] {
  if (answered) return [[span(answered, 'bold'), dim(' · waiting for the engine')]];
  const offered = KEYS.filter(([choice]) => choice !== 'always' || always);
  const keys = offered.flatMap(([choice, key]): Span[] => {
    const label = `${choice} (${key})`;
    if (arming.state === 'armed') return [span(label, 'bold', 'cyan'), span('  ')];
    return [arming.state === 'chosen' && arming.choice === choice ? span(label, 'inverse') : dim(label), span('  ')];
  });
  return [
    ...wrapWords(keys.slice(0, -1), width),
    ...(always ? prose(`always covers ${revealed(always)}`, width, [], 'dim') : []),
    [armingHint(arming)],
  ];
}

function armingHint(arming: Arming): Span {
  if (arming.state === 'unarmed') return dim('keys act after a pause in typing');
  if (arming.state === 'armed') return dim('press a key, or type a message');
  return arming.choice === 'always' ? span('enter confirms always · esc cancels', 'bold') : dim('esc cancels');
}
