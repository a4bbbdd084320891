// The scrolling transcript. It stays at the end while the reader is there, and otherwise holds their place.
import { duration, type Scrollback, SECOND, type View, type ViewModel } from '@belay/client';
import { Component, createRef, type VNode } from 'preact';
import { Icon, IconButton } from '../icon.tsx';
import { Notice } from '../notice.tsx';
import { useNow } from '../signal.ts';
import { BlockView } from './block.tsx';

/** Within this many pixels of the end, the reader is at it. */
const END_PIXELS = 24;
/** A scroller's sizes are whole pixels and its position is not. */
const ROUNDING_PIXELS = 2;
/** More blocks are brought when the reader is this many screens from an edge. */
const AHEAD_SCREENS = 1.5;

interface TranscriptProps {
  readonly model: ViewModel;
  readonly view: View;
  /** Goes up when the person sends something, which takes them to the end. */
  readonly sends: number;
}

/** A block on screen, and how far below the top of the screen it starts. */
interface Place {
  readonly element: HTMLElement;
  readonly offset: number;
}

export class Transcript extends Component<TranscriptProps> {
  readonly #scroller = createRef<HTMLDivElement>();
  readonly #log = createRef<HTMLDivElement>();
  readonly #scrollback: Scrollback = this.props.model.scrollback();
  readonly #sizes = new ResizeObserver(() => this.#settle());
  #place: Place | undefined;
  /** Where the scroller was when last seen, so that any move since is the reader's. */
  #top = 0;
  #height = 0;
  #loading = false;
  /** The way that failed for want of a page, with the link's state then. It is not tried again until either changes. */
  #stuck: string | undefined;

  override componentDidMount(): void {
    for (const element of [this.#scroller.current, this.#log.current]) if (element) this.#sizes.observe(element);
    this.props.model.window.scrollBack = (): void => this.#scroller.current?.scrollTo({ top: 0 });
    this.#settle();
  }

  override componentDidUpdate({ sends }: TranscriptProps): void {
    if (sends !== this.props.sends) this.#toEnd();
    this.#settle();
  }

  override componentWillUnmount(): void {
    this.#sizes.disconnect();
  }

  override render({ model, view }: TranscriptProps): VNode {
    const scrollback = this.#scrollback;
    this.#look();
    scrollback.follow(view);
    const { blocks, earlier, later, following } = scrollback;
    const working = view.turn && !view.question && view.link.state === 'connected' && !later;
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
              <p class="edge">{this.#stuck ? 'Earlier messages are not on this device yet.' : 'Earlier messages…'}</p>
            )}
            {blocks.map((block) => (
              <BlockView key={block.id} surface={model} block={block} />
            ))}
            {working && <Working since={view.turn.since} />}
          </div>
          {blocks.length === 0 && <Notice>What shall we work on?</Notice>}
        </div>
        {!following && <IconButton icon="down" kind="latest" label="Go to the latest" onClick={() => this.#toEnd()} />}
      </div>
    );
  }

  #toEnd(): void {
    this.#look();
    if (this.#scrollback.later) this.#scrollback.toEnd();
    this.#scrollback.following = true;
    this.forceUpdate();
  }

  #scrolled(): void {
    const { following } = this.#scrollback;
    this.#look();
    if (following !== this.#scrollback.following) this.forceUpdate();
    this.#bringMore();
  }

  /** Takes in the reader's scrolling. It runs before each drawing too, since the event for it may come later. */
  #look(): void {
    const scroller = this.#scroller.current;
    if (!scroller || scroller.scrollTop === this.#top) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const left = scrollHeight - scrollTop - clientHeight;
    const scrollback = this.#scrollback;
    // A scroller that grows pulls its content down by itself, which is not the reader leaving.
    if (scrollTop < this.#top) scrollback.following &&= clientHeight !== this.#height || left <= ROUNDING_PIXELS;
    else scrollback.following ||= left < END_PIXELS && !scrollback.later;
    this.#mark(scroller);
  }

  #mark({ scrollTop, clientHeight }: HTMLElement): void {
    const blocks = [...(this.#log.current?.querySelectorAll<HTMLElement>(':scope > .block') ?? [])];
    const element = blocks.find(({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > scrollTop);
    this.#place = element && { element, offset: element.offsetTop - scrollTop };
    this.#top = scrollTop;
    this.#height = clientHeight;
  }

  /** Safari has no scroll anchoring of its own, so every browser gets this one. */
  #settle(): void {
    const scroller = this.#scroller.current;
    if (!scroller) return;
    const place = this.#place?.element.isConnected ? this.#place : undefined;
    const held = place ? place.element.offsetTop - place.offset : this.#top;
    const wanted = this.#scrollback.following ? scroller.scrollHeight - scroller.clientHeight : held;
    // Setting it at all would end a fling.
    if (Math.abs(wanted - this.#top) >= 1) scroller.scrollTop = wanted;
    if (Math.abs(wanted - scroller.scrollTop) <= ROUNDING_PIXELS) this.#mark(scroller);
    this.#bringMore();
  }

  #bringMore(): void {
    const scroller = this.#scroller.current;
    const { state } = this.props.view.link;
    if (!scroller || this.#loading) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const scrollback = this.#scrollback;
    const [above, below] = [scrollTop, scrollHeight - scrollTop - clientHeight];
    const ahead = AHEAD_SCREENS * clientHeight;
    // Bringing blocks at one edge drops some at the other, which must not be near too.
    const back = scrollback.earlier && above < ahead && (!scrollback.full || below > 2 * ahead || above === 0);
    const forward = scrollback.later && below < ahead && (above > 2 * ahead || below <= ROUNDING_PIXELS);
    const attempt = `${forward ? 'forward' : 'back'} while ${state}`;
    if (!(forward || back) || this.#stuck === attempt) return;
    this.#loading = true;
    void this.#bring(forward ? scrollback.forward() : scrollback.back(), attempt);
  }

  async #bring(loading: Promise<void>, attempt: string): Promise<void> {
    this.#stuck = await loading.then(
      () => undefined,
      () => attempt,
    );
    this.forceUpdate(() => {
      this.#loading = false;
      requestAnimationFrame(() => this.#bringMore());
    });
  }
}

function Working({ since }: { readonly since: number }): VNode {
  const now = useNow(SECOND);
  return (
    <p class="working">
      <Icon name="running" /> working {duration(Math.max(0, now - since))}
    </p>
  );
}
