// A short message in the middle of an otherwise empty pane.
import type { ComponentChildren, VNode } from 'preact';
import { Icon } from './icon.tsx';

export function EmptyPane({
  alert,
  children,
}: {
  readonly alert?: boolean;
  readonly children: ComponentChildren;
}): VNode {
  return (
    <div class="empty-pane">
      <Icon name="logo" />
      <p role={alert ? 'alert' : 'status'}>{children}</p>
    </div>
  );
}
