// The bar above a conversation.
import { sanitizeLine } from '@belay/client';
import type { ComponentChildren, VNode } from 'preact';
import { formatRoute } from '../route.ts';
import { Icon } from '../ui/icon.tsx';

interface TitleBarProps {
  readonly title: string;
  readonly detail: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function TitleBar({ title, detail, children }: TitleBarProps): VNode {
  return (
    <header class="bar">
      <a class="round back" href={formatRoute({})} aria-label="All conversations">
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
