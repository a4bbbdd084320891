// The scrolling transcript. It follows new output while the user is at the end, and otherwise keeps their position.
import { formatDuration, type Scrollback, SECOND, type View, type ViewModel } from '@belay/client';
import { Component, createRef, type VNode } from 'preact';
import { EmptyPane } from '../ui/empty-pane.tsx';
import { Icon, IconButton } from '../ui/icon.tsx';
import { useNow } from '../ui/use-changes.ts';
import { BlockView } from './block.tsx';
import { scrollForPageKey } from './use-stray-keys.ts';

/** The user counts as being at the end within this many pixels of it. */
const END_PIXELS = 24;
/** A scroller's sizes are rounded to whole pixels, but its position is not. */
const ROUNDING_PIXELS = 2;
/** More blocks are loaded when the user is this many screens from an edge. */
const AHEAD_SCREENS = 1.5;

interface TranscriptProps {
  readonly model: ViewModel;
  readonly view: View;
  /** Counts the user's messages that started a turn. Each one scrolls to the end. */
  readonly sends: number;
  /** Where to start, if not at the end. */
  readonly start?: Scrollback;
}

/** A block on screen, and how far below the top of the screen it starts. */
interface ScrollAnchor {
  readonly element: HTMLElement;
  readonly offset: number;
}

export class Transcript extends Component<TranscriptProps> {
  readonly #scroller = createRef<HTMLDivElement>();
  readonly #log = createRef<HTMLDivElement>();
  readonly #scrollback: Scrollback = this.props.start ?? this.props.model.createScrollback();
  readonly #sizes = new ResizeObserver(() => this.#restoreScroll());
  readonly #press = (event: KeyboardEvent): void => {
    if (this.#scroller.current) scrollForPageKey(event, this.#scroller.current);
  };
  #anchor: ScrollAnchor | undefined;
  /** The scroll position as last seen or set here. Any difference from it is the user's scrolling. */
  #top = 0;
  #height = 0;
  #loading = false;
  /** The direction and connection state in which loading last failed. Loading is retried only when either changes. */
  #failedLoad: string | undefined;

  override componentDidMount(): void {
    for (const element of [this.#scroller.current, this.#log.current]) if (element) this.#sizes.observe(element);
    addEventListener('keydown', this.#press);
    this.#restoreScroll();
  }

  override componentDidUpdate({ sends }: TranscriptProps): void {
    if (sends !== this.props.sends) this.#toEnd();
    this.#restoreScroll();
  }

  override componentWillUnmount(): void {
    this.#sizes.disconnect();
    removeEventListener('keydown', this.#press);
  }

  override render({ model, view }: TranscriptProps): VNode {
    const scrollback = this.#scrollback;
    this.#readScroll();
    scrollback.follow(view);
    const { blocks, earlier, later, following } = scrollback;
    const working = view.turn && !view.question && view.connection.state === 'connected' && !later;
    return (
      <div class="transcript">
        <div
          class="scroll"
          ref={this.#scroller}
          role="log"
          aria-live="off"
          aria-label="Transcript"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
          tabIndex={0}
          onScroll={() => this.#scrolled()}
        >
          <div class="log" ref={this.#log}>
            {earlier && (
              <p class="edge">
                {this.#failedLoad ? 'Earlier messages are not on this device yet.' : 'Earlier messages…'}
              </p>
            )}
            {blocks.map((block) => (
              <BlockView key={block.id} surface={model} block={block} />
            ))}
            {working && <Working {...view.turn} />}
          </div>
          {blocks.length === 0 && (
            <EmptyPane>{view.guest ? 'Nothing has been said yet.' : 'What shall we work on?'}</EmptyPane>
          )}
        </div>
        {!following && <IconButton icon="down" kind="latest" label="Go to the latest" onClick={() => this.#toEnd()} />}
      </div>
    );
  }

  #toEnd(): void {
    this.#readScroll();
    this.#scrollback.toEnd();
    this.forceUpdate();
  }

  #scrolled(): void {
    const { following } = this.#scrollback;
    this.#readScroll();
    if (following !== this.#scrollback.following) this.forceUpdate();
    this.#loadMore();
  }

  /** Records the user's scrolling. It also runs before each render, since the scroll event may arrive later. */
  #readScroll(): void {
    const scroller = this.#scroller.current;
    if (!scroller || scroller.scrollTop === this.#top) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const left = scrollHeight - scrollTop - clientHeight;
    const scrollback = this.#scrollback;
    // A scroller that grows lowers its own scrollTop, which does not mean that the user has scrolled up.
    if (scrollTop < this.#top && clientHeight === this.#height && left > ROUNDING_PIXELS) scrollback.leaveEnd();
    if (scrollTop > this.#top && left < END_PIXELS && !scrollback.later) scrollback.toEnd();
    this.#saveAnchor(scroller);
  }

  #saveAnchor({ scrollTop, clientHeight }: HTMLElement): void {
    const blocks = [...(this.#log.current?.querySelectorAll<HTMLElement>(':scope > .block') ?? [])];
    const element = blocks.find(({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > scrollTop);
    this.#anchor = element && { element, offset: element.offsetTop - scrollTop };
    this.#top = scrollTop;
    this.#height = clientHeight;
  }

  /** Restores the scroll position after a change. Safari has no scroll anchoring, so every browser uses this code. */
  #restoreScroll(): void {
    const scroller = this.#scroller.current;
    if (!scroller) return;
    const anchor = this.#anchor?.element.isConnected ? this.#anchor : undefined;
    const held = anchor ? anchor.element.offsetTop - anchor.offset : this.#top;
    const wanted = this.#scrollback.following ? scroller.scrollHeight - scroller.clientHeight : held;
    // Setting scrollTop, even to the same value, would stop momentum scrolling.
    if (Math.abs(wanted - this.#top) >= 1) scroller.scrollTop = wanted;
    if (Math.abs(wanted - scroller.scrollTop) <= ROUNDING_PIXELS) this.#saveAnchor(scroller);
    this.#loadMore();
  }

  #loadMore(): void {
    const scroller = this.#scroller.current;
    const { state } = this.props.view.connection;
    if (!scroller || this.#loading) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const scrollback = this.#scrollback;
    const [above, below] = [scrollTop, scrollHeight - scrollTop - clientHeight];
    const ahead = AHEAD_SCREENS * clientHeight;
    // Loading blocks at one edge drops blocks at the other, so the other edge must be far away.
    const back = scrollback.earlier && above < ahead && (!scrollback.full || below > 2 * ahead || above === 0);
    const forward = scrollback.later && below < ahead && (above > 2 * ahead || below <= ROUNDING_PIXELS);
    const attempt = `${forward ? 'forward' : 'back'} while ${state}`;
    if (!(forward || back) || this.#failedLoad === attempt) return;
    this.#loading = true;
    void this.#load(forward ? scrollback.forward() : scrollback.back(), attempt);
  }

  async #load(loading: Promise<void>, attempt: string): Promise<void> {
    this.#failedLoad = await loading.then(
      () => undefined,
      () => attempt,
    );
    this.forceUpdate(() => {
      this.#loading = false;
      requestAnimationFrame(() => this.#loadMore());
    });
  }
}

function Working({ since, silentSince }: NonNullable<View['turn']>): VNode {
  const now = useNow(SECOND);
  return (
    <p class="working">
      <Icon name="running" /> working {formatDuration(Math.max(0, now - since))}
      {silentSince && ` · silent for ${formatDuration(Math.max(0, now - silentSince))}`}
    </p>
  );
}
