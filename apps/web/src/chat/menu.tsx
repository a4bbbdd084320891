// The completions on offer above the composer.
import { type Completion, invitesCompletion, type Surface, sanitizeLine } from '@belay/client';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { keepFocus } from '../icon.tsx';

interface Offer {
  readonly text: string;
  readonly items: readonly Completion[];
  readonly index: number;
}

export interface MenuState extends Offer {
  readonly selected: Completion | undefined;
  /** False while the rows shown are for earlier text. They stay only so that the menu does not blink. */
  isFor(text: string): boolean;
  follow(typed: string): void;
  offer(text: string): void;
  move(by: number): void;
  close(): void;
}

const NOTHING: Offer = { text: '', items: [], index: 0 };

export function useMenu(surface: Surface): MenuState {
  const [shown, show] = useState(NOTHING);
  const requests = useRef(0);
  const { items, index } = shown;
  const close = (): void => {
    requests.current++;
    show(NOTHING);
  };
  const offer = async (text: string): Promise<void> => {
    const request = ++requests.current;
    const items = await surface.complete(text);
    const exact = items.findIndex((item) => item.text.trim() === text);
    if (request === requests.current) show({ text, items, index: Math.max(0, exact) });
  };
  return {
    ...shown,
    selected: items[index],
    isFor: (text) => text === shown.text,
    // A phone has no Tab key, so a command's argument is offered as it is typed too.
    follow: (typed) => (invitesCompletion(typed) || /^\/.*$/.test(typed) ? void offer(typed) : close()),
    move: (by) => show({ ...shown, index: (index + by + items.length) % items.length }),
    offer,
    close,
  };
}

export function Menu({ menu, choose }: { readonly menu: MenuState; choose(completion: Completion): void }): VNode {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void list.current?.children[menu.index]?.scrollIntoView({ block: 'nearest' }), [menu.selected]);
  return (
    <div id="menu" class="menu" ref={list} role="listbox" aria-label="Completions" hidden={!menu.selected}>
      {menu.items.map((item, index) => (
        <button
          key={item.text}
          id={`menu-${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === menu.index}
          onMouseDown={keepFocus}
          onClick={() => choose(item)}
        >
          <b>{sanitizeLine(item.label)}</b> <small>{sanitizeLine(item.description ?? '')}</small>
        </button>
      ))}
    </div>
  );
}
