// The link of a share. Its fields go in the URL's fragment, which a browser does not send to the server.
import { isMachineName } from '@belay/secure/name';
import { guestRefusals } from '@belay/wire';
import { relayUrl, servedFrom } from './urls.ts';

export interface ShareLink {
  readonly relay: string;
  readonly name: string;
  readonly conversation: string;
  readonly invitation: string;
}

const FRAGMENT = /^#watch\/([^/]+)\/([0-9a-z]{1,32})\/([0-9a-z]{16})(?:\?(.*))?$/;

/** `page` is the address of the browser page, if the relay does not serve it. */
export function formatShareLink({ relay, name, conversation, invitation }: ShareLink, page: string = relay): string {
  const query = page === relay ? '' : `?${new URLSearchParams({ relay })}`;
  return `${page}/#watch/${name}/${conversation}/${invitation}${query}`;
}

/** White space is dropped, because a link that was copied from a terminal may have been wrapped. */
export function readShareLink(text: string): ShareLink {
  const url = URL.parse(text.replace(/\s/g, ''));
  const [, name = '', conversation, invitation, query] = FRAGMENT.exec(url?.hash ?? '') ?? [];
  if (!url || !conversation || !invitation || !isMachineName(name)) throw guestRefusals.badLink();
  return {
    relay: relayUrl(new URLSearchParams(query).get('relay') ?? servedFrom(url)),
    name,
    conversation,
    invitation,
  };
}
