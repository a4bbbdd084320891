// Where the person types. The field is left to the browser while it has an input method's text under way.
import { type Completion, nextToEdit, sanitizeLine, sizeOf, type View, type ViewModel } from '@belay/client';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { BrowserFiles } from '../device/files.ts';
import { Icon, IconButton, keepFocus } from '../icon.tsx';
import { useRedraw } from '../signal.ts';
import { Menu, useMenu } from './menu.tsx';

/** Safari ends a composition before it reports the Enter that ended it, which then has only this to show for it. */
const COMPOSING_KEY = 229;
/** The menu completes what is before the caret, so it closes when that moves. */
const MOVES_CARET = ['ArrowLeft', 'ArrowRight', 'Home', 'End'];
/** How much of the end of the holder's draft is shown above a field that still has this window's own. */
const HOLDER_DRAFT_LENGTH = 80;

interface ComposerProps {
  readonly model: ViewModel;
  readonly view: View;
  readonly files: BrowserFiles;
  sent(): void;
}

export function Composer({ model, view, files, sent }: ComposerProps): VNode {
  const { draft, watching, turn, tray, editing } = view;
  const readOnly = watching !== undefined && !watching.keepsKeys;
  const field = useRef<HTMLTextAreaElement>(null);
  const composing = useRef(false);
  const redraw = useRedraw();
  const menu = useMenu(model);
  const touch = matchMedia('(pointer: coarse)').matches;

  useLayoutEffect(() => {
    if (field.current && !composing.current) show(field.current, readOnly ? watching.draft : draft);
  });
  useLayoutEffect(() => void (touch || field.current?.focus()), []);

  const caret = (): number => field.current?.selectionEnd ?? 0;
  const type = (text: string): void => {
    model.type(text);
    if (!watching) menu.follow(text.slice(0, field.current?.value === text ? caret() : undefined));
  };
  const enter = (steer = false): void => {
    const takesKeyboard = model.view.watching !== undefined;
    // A phone's keyboard is nearly always in the middle of a word, and only a change of value ends that.
    composing.current = false;
    menu.close();
    model.enter({ steer });
    if (takesKeyboard) return;
    sent();
    if (/^\/\S+ $/.test(model.view.draft)) menu.offer(model.view.draft);
  };
  const choose = ({ text, next }: Completion, run: boolean): void => {
    composing.current = false;
    menu.close();
    field.current?.setRangeText(text, 0, caret(), 'end');
    model.type(field.current?.value ?? text);
    if (next === 'offer') menu.offer(text);
    else if (next === 'run' && run) enter();
  };

  /** Returns whether the key was for belay rather than for the field. */
  const press = ({ key, repeat, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean => {
    const { pending, draft } = model.view;
    const last = nextToEdit(pending);
    if (MOVES_CARET.includes(key)) menu.close();
    const selected = watching ? undefined : menu.selected;
    // An Enter that is held down would go on to send what its first press brought into the composer.
    if (key === 'Enter' && repeat && !shiftKey && !altKey && !touch) return true;
    if (selected && key === 'Escape') menu.close();
    else if (selected && (key === 'ArrowUp' || key === 'ArrowDown')) menu.move(key === 'ArrowUp' ? -1 : 1);
    else if (selected && !shiftKey && (key === 'Tab' || key === 'Enter') && menu.isFor(draft.slice(0, caret()))) {
      choose(selected, key === 'Enter');
    } else if (key === 'Enter' && (ctrlKey || metaKey)) enter(turn !== undefined);
    else if (key === 'Enter' && !shiftKey && !altKey && (!touch || watching)) enter();
    else if (key === 'Escape') model.escape();
    else if (key === 'ArrowUp' && draft === '' && last && !editing) model.edit(last.id);
    else return false;
    return true;
  };

  const empty = draft.trim() === '' && tray.length === 0;
  return (
    <div class={watching ? 'composer watching' : 'composer'}>
      {!watching && <Menu menu={menu} choose={(completion) => choose(completion, true)} />}
      {!readOnly && <Tray model={model} tray={tray} />}
      {watching && <small role="status">typing from {sanitizeLine(watching.from)}</small>}
      {watching?.keepsKeys && watching.draft !== '' && <small dir="auto">{endOf(watching.draft)}</small>}
      <textarea
        ref={field}
        rows={1}
        dir="auto"
        aria-label="Message"
        aria-controls="menu"
        aria-activedescendant={menu.selected ? `menu-${menu.index}` : undefined}
        placeholder={placeholder(view)}
        readOnly={readOnly}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onClick={() => (watching ? enter() : menu.close())}
        onBlur={menu.close}
        onCompositionStart={() => {
          composing.current = true;
        }}
        onCompositionEnd={() => {
          composing.current = false;
          redraw();
        }}
        onKeyDown={(event) => {
          if (!event.isComposing && event.keyCode !== COMPOSING_KEY && press(event)) event.preventDefault();
        }}
        onPaste={(event) => {
          const pasted = [...(event.clipboardData?.files ?? [])];
          // A spreadsheet puts a picture of its cells beside their text.
          if (pasted.length === 0 || readOnly || event.clipboardData?.types.includes('text/rtf')) return;
          event.preventDefault();
          model.attach(files.take(pasted));
        }}
      />
      <div class="tools">
        {watching ? (
          <p />
        ) : (
          <p>
            <IconButton icon="clip" label="Attach files" onClick={() => model.attach(files.choose())} />
            {touch && (
              <IconButton icon="camera" label="Take a photo" onClick={() => model.attach(files.choose('camera'))} />
            )}
            <IconButton
              icon="slash"
              label="Commands"
              disabled={draft !== ''}
              onClick={() => {
                field.current?.focus();
                type('/');
              }}
            />
          </p>
        )}
        {turn && !empty && !watching && !editing && (
          <button
            type="button"
            class="button"
            title="Put it into the running turn"
            onMouseDown={keepFocus}
            onClick={() => enter(true)}
          >
            Steer
          </button>
        )}
        {turn && <IconButton icon="stop" kind="outlined" label="Stop" onClick={() => model.stop()} />}
        {watching ? (
          <button
            type="button"
            class="button primary"
            onClick={() => {
              enter();
              field.current?.focus();
            }}
          >
            Take the keyboard
          </button>
        ) : (
          <IconButton
            icon="send"
            kind="filled"
            label={turn ? 'Queue' : 'Send'}
            disabled={empty && !editing}
            onClick={() => enter()}
          />
        )}
      </div>
    </div>
  );
}

function Tray({ model, tray }: { readonly model: ViewModel; readonly tray: View['tray'] }): VNode | null {
  if (tray.length === 0) return null;
  return (
    <ul class="tray" aria-label="Attached">
      {tray.map(({ id, name, size }) => (
        <li key={id} class="chip">
          <Icon name="file" /> <b>{sanitizeLine(name)}</b> {size !== undefined && sizeOf(size)}
          <IconButton icon="close" label={`Remove ${sanitizeLine(name)}`} onClick={() => model.detach(id)} />
        </li>
      ))}
    </ul>
  );
}

function endOf(draft: string): string {
  const end = draft.slice(-HOLDER_DRAFT_LENGTH).toWellFormed();
  return sanitizeLine(end.length < draft.length ? `…${end}` : end);
}

function placeholder({ watching, editing, turn }: View): string {
  if (watching) return '';
  if (editing) return 'Sending this empty withdraws the message';
  return turn ? 'Queue a message' : 'Message';
}

/** Changes only the text that differs, so that the caret keeps its place when a draft merges. */
function show(field: HTMLTextAreaElement, wanted: string): void {
  const [now, text] = [field.value, wanted.replace(/\r\n?/g, '\n')];
  if (now !== text) {
    const shorter = Math.min(now.length, text.length);
    let [start, end] = [0, 0];
    while (start < shorter && now[start] === text[start]) start++;
    while (end < shorter - start && now.at(-1 - end) === text.at(-1 - end)) end++;
    const caret = field.selectionStart === now.length ? 'end' : 'preserve';
    field.setRangeText(text.slice(start, text.length - end), start, now.length - end, caret);
  }
  if (CSS.supports('field-sizing', 'content')) return;
  // The margin holds the field's room while it is measured, or the transcript would grow and lose its place.
  Object.assign(field.style, { marginTop: `${field.offsetHeight}px`, height: 'auto' });
  Object.assign(field.style, { height: `${field.scrollHeight}px`, marginTop: '' });
}
