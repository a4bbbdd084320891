// A web server for this window alone (S6). All that it refuses gets the same 404, so it tells a stranger nothing.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

const TOKEN_BYTES = 16;
const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "sandbox; default-src 'none'; frame-ancestors 'none'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};
const NOT_FOUND = 'Not found.\n';

export interface Visit {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly query: URLSearchParams;
}

/** By method and name, such as `GET open`. One that throws before it has answered has refused. */
export type Routes = ReadonlyMap<string, (visit: Visit) => Promise<void>>;

export interface Loopback {
  /** Ends in a slash. Whoever knows it can read the conversation's files, for as long as the window is open. */
  readonly address: string;
  close(): void;
}

export async function startLoopback(routes: Routes): Promise<Loopback> {
  const root = `/${randomBytes(TOKEN_BYTES).toString('base64url')}/`;
  // A large upload takes longer than Node would allow, and a request with no Host is refused like any other.
  const server = createServer({ requestTimeout: 0, requireHostHeader: false });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  function admits({ url = '', method, headers }: IncomingMessage): boolean {
    const given = Buffer.from(url.slice(0, root.length));
    const hasToken = given.length === root.length && timingSafeEqual(given, Buffer.from(root));
    // Browsers name the origin of all but a plain GET.
    const ownOrigin = headers.origin === `http://${host}` || (headers.origin === undefined && method === 'GET');
    return hasToken && headers.host === host && ownOrigin;
  }

  function serve(request: IncomingMessage, response: ServerResponse): void {
    const [name, ...query] = (request.url ?? '').slice(root.length).split('?');
    const route = admits(request) ? routes.get(`${request.method} ${name}`) : undefined;
    response.sendDate = false;
    for (const [header, value] of Object.entries(HEADERS)) response.setHeader(header, value);
    if (route) route({ request, response, query: new URLSearchParams(query.join('?')) }).catch(() => refuse(response));
    else refuse(response);
  }

  server.on('request', serve).on('checkExpectation', serve).unref();
  return {
    address: `http://${host}${root}`,
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}

function refuse(response: ServerResponse): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(404, { 'content-type': 'text/plain', 'content-length': NOT_FOUND.length }).end(NOT_FOUND);
}
