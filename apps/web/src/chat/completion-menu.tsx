// Draws the completion menu above the composer.
import { type Completion, type CompletionMenu, sanitizeLine } from '@belay/client';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { keepFocus } from '../ui/icon.tsx';

export function Menu({ menu, choose }: { readonly menu: CompletionMenu; choose(completion: Completion): void }): VNode {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => void list.current?.children[menu.index]?.scrollIntoView({ block: 'nearest' }),
    [menu.items[menu.index]],
  );
  return (
    <div id="menu" class="menu" ref={list} role="listbox" aria-label="Completions" hidden={!menu.isOpen}>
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
