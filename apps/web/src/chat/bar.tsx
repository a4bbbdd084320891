// The bar above a conversation.
import { sanitizeLine } from '@belay/client';
import type { ComponentChildren, VNode } from 'preact';
import { Icon } from '../icon.tsx';
import { hashOf } from '../route.ts';

interface BarProps {
  readonly title: string;
  readonly detail: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Bar({ title, detail, children }: BarProps): VNode {
  return (
    <header class="bar">
      <a class="round back" href={hashOf({})} aria-label="All conversations">
        <Icon name="back" />
      </a>
      <div>
        <h1 dir="auto">{sanitizeLine(title.slice(0, 200))}</h1>
        <p>{detail}</p>
      </div>
      {children}
    </header>
  );
}
