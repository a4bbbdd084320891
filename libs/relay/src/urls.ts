// The URLs of a relay: its base address, its WebSocket endpoints, and pairing links to the browser page.
import { isLoopback, relayRefusals } from '@belay/wire';

/** Normalizes an address that the user typed. A host without a scheme means https, unless it is loopback. */
export function relayUrl(text: string): string {
  const written = text.trim();
  if (written === '') throw relayRefusals.noRelay();
  const bare = !written.includes('://');
  const guess = bare ? `http://${written}` : written.replace(/^ws/i, 'http');
  if (!/^https?:\/\/[^/]/i.test(guess) || !URL.canParse(guess)) throw relayRefusals.badRelayAddress();
  const url = new URL(bare && !isLoopback(new URL(guess).hostname) ? `https://${written}` : guess);
  if (url.username || url.password) throw relayRefusals.badRelayAddress();
  return url.origin + url.pathname.replace(/(?<!\/)\/+$/, '');
}

const roomUrl = (relay: string, name: string): string => `${relay.replace(/^http/, 'ws')}/v1/${name}`;

export const engineUrl = (relay: string, name: string): string => `${roomUrl(relay, name)}/engine`;

export const releaseUrl = (relay: string, name: string): string => `${roomUrl(relay, name)}/release`;

/** The ticket goes in the query string, because a browser cannot set headers on a WebSocket. */
export const windowUrl = (relay: string, name: string, ticket?: string): string =>
  `${roomUrl(relay, name)}/window${ticket === undefined ? '' : `?ticket=${ticket}`}`;

/** The contents of a pairing link. They go in the URL fragment, which a browser does not send to the server. */
export interface Invitation {
  readonly name: string;
  readonly code: string;
  readonly relay: string;
}

/** `page` is the address of the browser page, if the relay does not serve it. */
export function invitationLink({ name, code, relay }: Invitation, page: string = relay): string {
  return `${page}/#${new URLSearchParams({ name, code, ...(page !== relay && { relay }) })}`;
}

export function readInvitation(link: URL): Invitation | undefined {
  const fields = new URLSearchParams(link.hash.slice(1));
  const [name, code] = [fields.get('name'), fields.get('code')];
  return code === null ? undefined : { name: name ?? '', code, relay: fields.get('relay') ?? servedFrom(link) };
}

export function servedFrom(link: URL): string {
  if (!URL.canParse('.', link.href)) throw relayRefusals.badRelayAddress();
  return relayUrl(new URL('.', link).href);
}
