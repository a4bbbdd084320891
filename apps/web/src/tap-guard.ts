// Ignores a tap or a click on any control that has just appeared, moved or acted: it was aimed at something else.

/** Longer than the gap in a double tap, and than it takes to notice a change and hold back a finger. */
const SETTLE_MS = 500;
/** A control that shifts by less than this is still where the person aimed. */
const SLACK_PIXELS = 8;
/** A click on a dialog's backdrop closes it, and one on a watcher's field takes the keyboard. */
const CONTROLS = 'button, a[href], summary, dialog, textarea[readonly]';
/** The links and buttons in it change nothing, and move for as long as a reply streams. */
const TRANSCRIPT = '[role=log]';
const IGNORED_TAP: Keyframe[] = [{ opacity: 1 }, { opacity: 0.3 }, { opacity: 1 }];
/** The attributes by which the page moves or changes a control. */
const ATTRIBUTES = ['class', 'style', 'hidden', 'open', 'readonly', 'href', 'data-pane'];

interface Place {
  /** Where it was when it last counted as having moved, or was scrolled to. */
  box: DOMRect;
  /** A link that leads somewhere else is another control. */
  readonly href: string | null;
  readonly since: number;
  readonly timer: number;
}

export function guardTaps(): void {
  const places = new Places();
  let pressedAt: number | undefined;
  const measure = (): void => places.measure();
  const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ATTRIBUTES };
  new MutationObserver(measure).observe(document.documentElement, changes);
  for (const type of ['resize', 'load', 'animationend', 'transitionend']) addEventListener(type, measure, true);
  // The page scrolls by itself only along with a change, which has been measured by now. The rest is the person's.
  addEventListener('scroll', () => places.scrolled(), true);
  const press = ({ type, timeStamp }: Event): void => {
    pressedAt = type === 'pointerdown' ? timeStamp : undefined;
  };
  const click = (event: MouseEvent): void => {
    const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
    // A screen reader may click with no press before it.
    const aimedAt = pressedAt ?? event.timeStamp;
    pressedAt = undefined;
    // A key acts on what has the focus, wherever that is. Its click counts no presses.
    if (!control || event.detail === 0 || places.use(control, aimedAt)) return;
    if (control.localName !== 'dialog') control.animate(IGNORED_TAP, SETTLE_MS / 2);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ['pointerdown', 'pointercancel']) addEventListener(type, press, true);
  addEventListener('click', click, true);
}

/** Where each control on screen is, and since when. One that has not settled says so with `aria-disabled`. */
class Places {
  readonly #places = new Map<Element, Place>();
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
    for (const [control, { box, timer }] of this.#places) {
      if (boxes.get(control)?.width) continue;
      vacated.push(box);
      clearTimeout(timer);
      control.removeAttribute('aria-disabled');
      this.#places.delete(control);
    }
    const followsTap = performance.now() - this.#lastUsed < SETTLE_MS;
    for (const [control, box] of boxes) {
      if (box.width === 0) continue;
      const place = this.#places.get(control);
      // Moving with the transcript counts only just after a tap, whose second half could land on it.
      if (place && !followsTap && control.closest(TRANSCRIPT)) place.box = box;
      const stayed = place && place.href === control.getAttribute('href') && isNear(place.box, box);
      // One that lay under a control that has gone, such as a menu's row, has just appeared too.
      if (!stayed || vacated.some((other) => overlaps(other, box))) this.#unsettle(control, box);
    }
  }

  scrolled(): void {
    for (const [control, place] of this.#places) place.box = control.getBoundingClientRect();
  }

  /** Whether it had settled by the time of the press. If so it acts, and has to settle again. */
  use(control: Element, pressedAt: number): boolean {
    const place = this.#places.get(control);
    if (!place) this.measure();
    if (!place || pressedAt - place.since < SETTLE_MS) return false;
    this.#lastUsed = performance.now();
    // A click on a dialog's text does nothing, and must not disable what is in it.
    if (control.localName !== 'dialog') this.#unsettle(control, place.box);
    return true;
  }

  #unsettle(control: Element, box: DOMRect): void {
    clearTimeout(this.#places.get(control)?.timer);
    const since = performance.now();
    const timer = setTimeout(() => control.removeAttribute('aria-disabled'), SETTLE_MS);
    control.setAttribute('aria-disabled', 'true');
    this.#places.set(control, { box, href: control.getAttribute('href'), since, timer });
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
