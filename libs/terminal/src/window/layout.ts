// Stacks the parts of a window into a frame: transcript, question card, pending messages, composer and status line.
import type { View } from '@belay/client';
import type { Composer } from '../composer/composer.ts';
import type { AnswerState } from '../input/answer-keys.ts';
import type { FormKeys } from '../input/form-keys.ts';
import { BLANK, dim, type Row, span } from '../rows/row.ts';
import { wrapProse, wrapWords } from '../rows/wrap.ts';
import { drawLivePlan } from '../transcript/plan.ts';
import type { Transcript } from '../transcript/transcript.ts';
import type { Frame } from '../tty/screen.ts';
import { drawNotice, drawPending, drawTray } from './above-composer.ts';
import { drawForm } from './form-card.ts';
import type { FrameTime } from './frame-time.ts';
import { drawGuestLine } from './guest.ts';
import { QuestionCard } from './question-card.ts';
import { drawSpinner, drawStatus } from './status-line.ts';

interface LayoutInput {
  readonly view: View;
  readonly time: FrameTime;
  readonly answerState: AnswerState;
  readonly formKeys: FormKeys;
  /** A brief hint that replaces the status line. */
  readonly hint: string | undefined;
  readonly width: number;
  readonly height: number;
}

export class Layout {
  readonly #transcript: Transcript;
  readonly #composer: Composer;
  readonly #card: QuestionCard;
  #banner: string | undefined;
  /** A notice that was too tall for the screen, and so has been written to the scrollback. */
  #writtenNotice: View['notice'];

  constructor(transcript: Transcript, composer: Composer, banner: string | undefined) {
    this.#transcript = transcript;
    this.#card = new QuestionCard(transcript.grammars);
    this.#composer = composer;
    this.#banner = banner;
  }

  restart(): void {
    this.#transcript.restart();
    this.#card.forget();
  }

  draw({ view, time, answerState, formKeys, hint, width, height }: LayoutInput): Frame {
    const banner = this.#banner ? wrapProse(this.#banner.trimEnd(), width, [], 'dim') : [];
    this.#banner = undefined;
    const conversation = this.#transcript.draw(width, height);
    const composer: ReturnType<Composer['draw']> = view.guest
      ? { rows: drawGuestLine(view, width), below: [] }
      : this.#composer.draw(view, width);
    let under = composer.below;
    if (hint) under = wrapProse(hint, width, [span('  ')]);
    else if (under.length === 0) under = drawStatus(view, time, width);
    const waiting = [...drawSpinner(view, time), ...drawLivePlan(view, width, height), ...drawPending(view, width)];
    const gap = [BLANK, ...drawTray(view)];
    const room = height - waiting.length - gap.length - composer.rows.length - under.length;

    const { question } = view;
    const form = question?.fields && drawForm(question, formKeys, width, room - 1);
    const card = form
      ? { finished: [], live: [BLANK, ...form.rows] }
      : question && this.#card.draw(question, answerState, time, width, room);
    const notice = this.#drawNotice(view, width, room - (card?.live.length ?? 0));
    const overCard = [...drawWelcome(view, width), ...conversation.live];
    const above = [...overCard, ...(card?.live ?? []), ...waiting, ...notice.live];
    const isInForm = form && formKeys.isFocused;
    const [cursor, top] = isInForm ? [form.cursor, overCard.length + 1] : [composer.cursor, above.length + gap.length];
    return {
      finished: [...banner, ...conversation.finished, ...notice.finished, ...(card?.finished ?? [])],
      live: [...above, ...gap, ...composer.rows, ...under],
      cursor: cursor && { ...cursor, row: top + cursor.row },
    };
  }

  /** The final frame, which leaves only the transcript on the screen after the window closes. */
  drawLast(width: number): Frame {
    const { finished, live } = this.#transcript.draw(width, Number.MAX_SAFE_INTEGER);
    return { finished: [...finished, ...live, BLANK], live: [] };
  }

  #drawNotice({ notice }: View, width: number, room: number): { finished: Row[]; live: Row[] } {
    const rows = notice && notice !== this.#writtenNotice ? drawNotice(notice, width) : [];
    if (rows.length === 0 || rows.length <= room) return { finished: [], live: rows };
    this.#writtenNotice = notice;
    return { finished: rows, live: [] };
  }
}

function drawWelcome({ blocks, older, pending, connection, turn, guest }: View, width: number): Row[] {
  if (guest || blocks.length > 0 || older || pending.length > 0 || turn || connection.state !== 'connected') return [];
  return [
    BLANK,
    ...wrapWords([span('belay', 'bold', 'cyan'), span('  What shall we work on?')], width),
    ...wrapWords([dim('Close this window whenever you like: the work goes on, and your draft is kept.')], width),
  ];
}
