// Ignores a tap or a click on a control that has just appeared, moved or acted, since it was aimed at something else.

/** Longer than the gap in a double tap, and than it takes to notice a change and hold back a finger. */
const SETTLE_MS = 500;
/** A control that shifts by less than this is still where the user aimed. */
const SLACK_PIXELS = 8;
/**
 * A dialog counts because a click on its backdrop closes it, and a read-only field because a click takes the keyboard.
 */
const CONTROLS = 'button, a[href], summary, dialog, textarea[readonly]';
/** The transcript's links and buttons are harmless, and keep moving while a reply streams. */
const TRANSCRIPT = '[role=log]';
const IGNORED_TAP: Keyframe[] = [{ opacity: 1 }, { opacity: 0.3 }, { opacity: 1 }];
/** The attributes by which the page moves or changes a control. */
const ATTRIBUTES = ['class', 'style', 'hidden', 'open', 'readonly', 'href', 'data-pane'];

interface Position {
  /** The control's position when it last counted as having moved, or after the last scroll. */
  box: DOMRect;
  /** A link whose target changes counts as a new control. */
  readonly href: string | null;
  readonly since: number;
  readonly timer: number;
}

export function guardTaps(): void {
  const positions = new ControlPositions();
  let pressedAt: number | undefined;
  const measure = (): void => positions.measure();
  const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ATTRIBUTES };
  new MutationObserver(measure).observe(document.documentElement, changes);
  for (const type of ['resize', 'load', 'animationend', 'transitionend']) addEventListener(type, measure, true);
  // The page scrolls itself only with a change, which has been measured by now. Any other scroll is the user's.
  addEventListener('scroll', () => positions.scrolled(), true);
  const press = ({ type, timeStamp }: Event): void => {
    pressedAt = type === 'pointerdown' ? timeStamp : undefined;
  };
  const click = (event: MouseEvent): void => {
    const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
    // A screen reader may click with no press before it.
    const aimedAt = pressedAt ?? event.timeStamp;
    pressedAt = undefined;
    // A click that comes from a key has a `detail` of 0. It acts on the focused control, so it cannot miss.
    if (!control || event.detail === 0 || positions.use(control, aimedAt)) return;
    if (control.localName !== 'dialog') control.animate(IGNORED_TAP, SETTLE_MS / 2);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ['pointerdown', 'pointercancel']) addEventListener(type, press, true);
  addEventListener('click', click, true);
}

/** Tracks where each control is and since when. A control that has not settled is marked with `aria-disabled`. */
class ControlPositions {
  readonly #positions = new Map<Element, Position>();
  /** The message field grows with no change to the document, and moves what is above it. */
  readonly #sizes = new ResizeObserver(() => this.measure());
  #field: Element | null = null;
  #lastUsed = Number.NEGATIVE_INFINITY;

  measure(): void {
    this.#watchField();
    const modal = document.querySelector('dialog[open]');
    const controls = modal ? [modal, ...modal.querySelectorAll(CONTROLS)] : [...document.querySelectorAll(CONTROLS)];
    const boxes = new Map(controls.map((control) => [control, control.getBoundingClientRect()]));
    const vacated: DOMRect[] = [];
    for (const [control, { box, timer }] of this.#positions) {
      if (boxes.get(control)?.width) continue;
      vacated.push(box);
      clearTimeout(timer);
      control.removeAttribute('aria-disabled');
      this.#positions.delete(control);
    }
    const followsTap = performance.now() - this.#lastUsed < SETTLE_MS;
    for (const [control, box] of boxes) {
      if (box.width === 0) continue;
      const position = this.#positions.get(control);
      // A control that moves with the transcript counts as moved only just after a tap, in case of a double tap.
      if (position && !followsTap && control.closest(TRANSCRIPT)) position.box = box;
      const stayed = position && position.href === control.getAttribute('href') && isNear(position.box, box);
      // A control that was hidden under one that has gone, such as a menu's row, has also just appeared.
      if (!stayed || vacated.some((other) => overlaps(other, box))) this.#unsettle(control, box);
    }
  }

  scrolled(): void {
    for (const [control, position] of this.#positions) position.box = control.getBoundingClientRect();
  }

  /** Returns whether the control had settled before the press. If so, it acts and then has to settle again. */
  use(control: Element, pressedAt: number): boolean {
    const position = this.#positions.get(control);
    if (!position) this.measure();
    if (!position || pressedAt - position.since < SETTLE_MS) return false;
    this.#lastUsed = performance.now();
    // A click on a dialog's text does nothing, and must not disable the controls inside the dialog.
    if (control.localName !== 'dialog') this.#unsettle(control, position.box);
    return true;
  }

  #unsettle(control: Element, box: DOMRect): void {
    clearTimeout(this.#positions.get(control)?.timer);
    const since = performance.now();
    const timer = setTimeout(() => control.removeAttribute('aria-disabled'), SETTLE_MS);
    control.setAttribute('aria-disabled', 'true');
    this.#positions.set(control, { box, href: control.getAttribute('href'), since, timer });
  }

  #watchField(): void {
    const field = document.querySelector('textarea');
    if (field === this.#field) return;
    this.#field = field;
    this.#sizes.disconnect();
    if (field) this.#sizes.observe(field);
  }
}

const isNear = (a: DOMRect, b: DOMRect): boolean =>
  Math.hypot(a.x + a.width / 2 - (b.x + b.width / 2), a.y + a.height / 2 - (b.y + b.height / 2)) < SLACK_PIXELS;

const overlaps = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
