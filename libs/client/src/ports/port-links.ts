// Finds the links in a text that lead to a port of the loopback.

const PORT_LINK = /\b(https?:\/\/)(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{1,5})\b(?![.@][\w-])/gi;
/** Punctuation at the end belongs to the sentence. */
const REST = /^(?:[/?#](?:[^\s<>"'`)\]]*[^\s<>"'`)\].,;:!?*])?)?/;

export interface PortLink {
  readonly start: number;
  readonly end: number;
  readonly port: number;
  /** The same link, to another port of this device. */
  to(local: number): string;
}

export function findPortLinks(text: string): PortLink[] {
  if (!text.includes('://')) return [];
  return [...text.matchAll(PORT_LINK)].map(({ 0: origin, 1: scheme, 2: port, index: start }) => {
    const [rest = ''] = REST.exec(text.slice(start + origin.length)) ?? [];
    const end = start + origin.length + rest.length;
    return { start, end, port: Number(port), to: (local) => `${scheme}localhost:${local}${rest}` };
  });
}
