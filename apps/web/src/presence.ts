// Turns what the browser says of the person and the network into nudges, and fits the page above the keyboard.
import type { ViewModel } from '@belay/client';
import type { Device } from './device/device.ts';
import type { Windows } from './windows.ts';

export function watchPresence(device: Device, windows: Windows): void {
  const model = (): ViewModel | undefined => (windows.shown.is === 'open' ? windows.shown.model : undefined);
  const wake = (): void => {
    device.wake();
    model()?.window.link.wake();
  };
  const dismiss = (): void => {
    const conversation = model()?.view.conversation;
    if (conversation && !document.hidden) device.pushes.dismiss(conversation).catch(reportError);
  };
  for (const event of ['keydown', 'input', 'pointerdown', 'wheel', 'focus']) {
    addEventListener(event, () => model()?.nudge(), { passive: true });
  }
  addEventListener('online', wake);
  document.addEventListener('visibilitychange', () => {
    model()?.window.chat.attend(!document.hidden);
    if (!document.hidden) wake();
    dismiss();
  });
  windows.subscribe(dismiss);
}

/** Safari lays its keyboard over the page, and only the visual viewport says how much is left. */
export function fitViewport(viewport: VisualViewport): void {
  const fit = (): void => {
    if (viewport.scale > 1) return;
    document.documentElement.style.setProperty('--height', `${viewport.height}px`);
    document.documentElement.style.setProperty('--top', `${viewport.offsetTop}px`);
  };
  viewport.addEventListener('resize', fit);
  viewport.addEventListener('scroll', fit);
}
