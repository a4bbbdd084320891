// Stacks the parts of a window into a frame: conversation, card, what waits, composer and status.
import type { View } from '@belay/client';
import type { Arming } from './answer-keys.ts';
import { Card } from './card.ts';
import type { Composer } from './composer.ts';
import type { Moment } from './moment.ts';
import { BLANK, dim, type Row, span } from './row.ts';
import type { Frame } from './screen.ts';
import { drawStatus, drawWork } from './status.ts';
import type { Transcript } from './transcript.ts';
import { drawAside, drawPending, drawTray } from './waiting.ts';
import { prose, wrapWords } from './wrap.ts';

export interface Scene {
  readonly view: View;
  readonly moment: Moment;
  readonly arming: Arming;
  /** A passing word about a key, in place of the status line. */
  readonly hint: string | undefined;
  readonly width: number;
  readonly height: number;
}

export class Layout {
  readonly #transcript: Transcript;
  readonly #composer: Composer;
  readonly #card = new Card();
  #banner: string | undefined;
  /** An aside too tall for the screen, which has been written to the scrollback instead. */
  #writtenAside: View['aside'];

  constructor(transcript: Transcript, composer: Composer, banner: string | undefined) {
    this.#transcript = transcript;
    this.#composer = composer;
    this.#banner = banner;
  }

  restart(): void {
    this.#transcript.restart();
    this.#card.forget();
  }

  draw({ view, moment, arming, hint, width, height }: Scene): Frame {
    const banner = this.#banner ? prose(this.#banner.trimEnd(), width, [], 'dim') : [];
    this.#banner = undefined;
    const conversation = this.#transcript.draw(width, height);
    const composer = this.#composer.draw(view, width);
    let under = composer.below;
    if (hint) under = prose(hint, width, [span('  ')]);
    else if (under.length === 0) under = drawStatus(view, moment, width);
    const waiting = [...drawWork(view, moment), ...drawPending(view, width)];
    const gap = [BLANK, ...drawTray(view)];
    const room = height - waiting.length - gap.length - composer.rows.length - under.length;

    const card = view.question && this.#card.draw(view.question, arming, moment, width, room);
    const aside = this.#aside(view, width, room - (card?.live.length ?? 0));
    const above = [...drawWelcome(view, width), ...conversation.live, ...(card?.live ?? []), ...waiting, ...aside.live];
    return {
      finished: [...banner, ...conversation.finished, ...aside.finished, ...(card?.finished ?? [])],
      live: [...above, ...gap, ...composer.rows, ...under],
      cursor: composer.cursor && { ...composer.cursor, row: above.length + gap.length + composer.cursor.row },
    };
  }

  /** What stays on the screen once the window is over: the conversation as far as it got. */
  drawLast(width: number): Frame {
    const { finished, live } = this.#transcript.draw(width, Number.MAX_SAFE_INTEGER);
    return { finished: [...finished, ...live, BLANK], live: [] };
  }

  #aside({ aside }: View, width: number, room: number): { finished: Row[]; live: Row[] } {
    const rows = aside && aside !== this.#writtenAside ? drawAside(aside, width) : [];
    if (rows.length === 0 || rows.length <= room) return { finished: [], live: rows };
    this.#writtenAside = aside;
    return { finished: rows, live: [] };
  }
}

function drawWelcome({ blocks, older, pending, link, turn }: View, width: number): Row[] {
  if (blocks.length > 0 || older || pending.length > 0 || turn || link.state !== 'connected') return [];
  return [
    BLANK,
    ...wrapWords([span('belay', 'bold', 'cyan'), span('  What shall we work on?')], width),
    ...wrapWords([dim('Close this window whenever you like: the work goes on, and your draft is kept.')], width),
  ];
}
