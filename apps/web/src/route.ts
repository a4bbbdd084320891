// The page's routes. They are kept in the URL's fragment, so that the relay never sees them.

export interface Route {
  readonly machine?: string;
  readonly conversation?: string;
  /** A path on that machine, shown over the conversation. */
  readonly file?: string;
}

const ROUTE = /^#\/([a-z0-9-]+)\/([0-9a-z]{1,32})(?:\?(.*))?$/;

export function parseRoute(hash: string): Route {
  const [, machine, conversation, query] = ROUTE.exec(hash) ?? [];
  return { machine, conversation, file: new URLSearchParams(query).get('file') ?? undefined };
}

export function formatRoute({ machine, conversation, file }: Route): string {
  if (!machine || !conversation) return '#/';
  return `#/${machine}/${conversation}${file === undefined ? '' : `?${new URLSearchParams({ file })}`}`;
}
