// Records a terminal as an SVG that plays with CSS alone, since GitHub runs no script in an image.
import type { IBufferCell, Terminal } from '@xterm/headless';

const CELL = { width: 8.4, height: 18 } as const;
const MARGIN = 14;
const BACKGROUND = '#14171c';
const FOREGROUND = '#d8dee9';
const ANSI = ['#3b4252', '#f07178', '#8fd18a', '#ebcb8b', '#81a9f1', '#c792ea', '#7fd0dd', FOREGROUND, '#7d8799'];
const FONT = '14px ui-monospace,SFMono-Regular,Menlo,Consolas,DejaVu Sans Mono,monospace';

/** Neighbouring cells that have one style. */
interface Run {
  readonly column: number;
  readonly attributes: string;
  readonly background: string | undefined;
  text: string;
  width: number;
}

export class AnimatedSvg {
  readonly #terminal: Terminal;
  readonly #began = performance.now();
  readonly #frames: { readonly at: number; readonly markup: string }[] = [];
  /** Each distinct row is drawn once, and frames refer to it by its number. */
  readonly #rows = new Map<string, number>();

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  /** Adds a frame if the screen has changed. */
  capture(): void {
    const markup = Array.from({ length: this.#terminal.rows }, (_, row) => {
      const drawn = this.#readRuns(row).map(drawRun).join('');
      if (!drawn) return '';
      if (!this.#rows.has(drawn)) this.#rows.set(drawn, this.#rows.size);
      return `<use href="#r${this.#rows.get(drawn)}" y="${row * CELL.height}"/>`;
    }).join('');
    if (markup && markup !== this.#frames.at(-1)?.markup) this.#frames.push({ at: performance.now(), markup });
  }

  /** The frames are stacked, and the animation moves one at a time into view, when it really appeared. */
  finish(title: string): string {
    const began = this.#frames[0]?.at ?? this.#began;
    const duration = performance.now() - began;
    const width = Math.ceil(this.#terminal.cols * CELL.width) + 2 * MARGIN;
    const height = this.#terminal.rows * CELL.height + 2 * MARGIN;
    const steps = this.#frames.map(
      ({ at }, index) => `${(((at - began) / duration) * 100).toFixed(2)}%{transform:translateY(${-index * height}px)}`,
    );
    const last = `transform:translateY(${-(this.#frames.length - 1) * height}px)`;
    return [
      `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
      `<title>${escapeXml(title)}</title>`,
      `<style>text{font:${FONT};white-space:pre}.b{font-weight:700}`,
      `#frames{${last};animation:play ${Math.round(duration)}ms step-end infinite}@keyframes play{${steps.join('')}}</style>`,
      `<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/><defs>`,
      ...[...this.#rows].map(([drawn, id]) => `<g id="r${id}">${drawn}</g>`),
      `</defs><g id="frames" fill="${FOREGROUND}">`,
      ...this.#frames.map(
        ({ markup }, at) => `<g transform="translate(${MARGIN} ${at * height + MARGIN})">${markup}</g>`,
      ),
      '</g></svg>\n',
    ].join('\n');
  }

  #readRuns(row: number): Run[] {
    const { active } = this.#terminal.buffer;
    const line = active.getLine(active.viewportY + row);
    const runs: Run[] = [];
    for (let column = 0; column < this.#terminal.cols; column++) {
      const cell = line?.getCell(column);
      if (!cell?.getWidth()) continue;
      const [style, last, text] = [readStyle(cell), runs.at(-1), cell.getChars() || ' '];
      if (last?.attributes === style.attributes && last.background === style.background) {
        last.text += text;
        last.width += cell.getWidth();
      } else runs.push({ ...style, column, text, width: cell.getWidth() });
    }
    return runs;
  }
}

function readStyle(cell: IBufferCell): Pick<Run, 'attributes' | 'background'> {
  const foreground = cell.isFgDefault() ? undefined : toColour(cell.getFgColor(), cell.isFgRGB());
  const background = cell.isBgDefault() ? undefined : toColour(cell.getBgColor(), cell.isBgRGB());
  const fill = cell.isInverse() ? (background ?? BACKGROUND) : foreground;
  const attributes = [fill && ` fill="${fill}"`, cell.isBold() && ' class="b"', cell.isDim() && ' opacity=".6"'];
  return {
    attributes: attributes.filter(Boolean).join(''),
    background: cell.isInverse() ? (foreground ?? FOREGROUND) : background,
  };
}

/** `value` is an RGB number, or an index into xterm's 256 colours. */
function toColour(value: number, isRgb: boolean): string {
  if (isRgb) return `#${value.toString(16).padStart(6, '0')}`;
  if (value < 16) return ANSI[value] ?? ANSI[value - 8] ?? FOREGROUND;
  const cube = (step: number): number => Math.floor((value - 16) / step) % 6;
  const levels = [36, 6, 1].map((step) => (value >= 232 ? 8 + (value - 232) * 10 : cube(step) && 55 + cube(step) * 40));
  return `rgb(${levels.join(',')})`;
}

/** `textLength` keeps the columns aligned in whichever font the viewer has. */
function drawRun({ column, attributes, background, text, width }: Run): string {
  const toPixels = (cells: number): number => Number((cells * CELL.width).toFixed(1));
  const box = `<rect x="${toPixels(column)}" width="${toPixels(width)}" height="${CELL.height}" fill="${background}"/>`;
  const [shown, indent] = [text.trim(), text.length - text.trimStart().length];
  const place = `x="${toPixels(column + indent)}" y="14" textLength="${toPixels(width - (text.length - shown.length))}"`;
  return (background ? box : '') + (shown && `<text ${place}${attributes}>${escapeXml(shown)}</text>`);
}

const escapeXml = (text: string): string => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
