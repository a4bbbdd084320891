// The clipboard and the downloads folder.
import type { Desk } from '@belay/client';
import { pageRefusals } from '../refusals.ts';

const ADDRESS_MS = 60_000;

export const browserDesk: Desk = {
  copy: copyText,
  async save(name, pieces): Promise<string> {
    const parts: Blob[] = [];
    for await (const piece of pieces) parts.push(new Blob([piece]));
    download(parts, name);
    return `${name} in your downloads`;
  },
};

export function copyText(text: string): Promise<void> {
  return navigator.clipboard.writeText(text).catch(() => Promise.reject(pageRefusals.noClipboard()));
}

/** The far side chose the bytes, so they get no type that a browser would run. */
export function download(parts: Blob[], name: string): void {
  const href = URL.createObjectURL(new Blob(parts, { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), ADDRESS_MS);
}
