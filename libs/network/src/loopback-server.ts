// An HTTP server on 127.0.0.1 that checks each request's token, Host and Origin (S6). The token keeps out other users
// of this machine, and the two headers keep out web pages. Every refusal is the same 404, so it reveals nothing.
import { hash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

interface LoopbackOptions {
  /** Use 0 for any free port. */
  readonly port: number;
  readonly token: string;
  /**
   * A `browser` sends the token as the first segment of the path, and must send an Origin with every method but GET.
   * A `program` sends it as a bearer token, may leave out Origin, and may also call the host `localhost`.
   */
  readonly client: 'browser' | 'program';
  /** `path` includes the query but not the token. Resolve with false, or reject, to refuse the request. */
  handle(request: IncomingMessage, response: ServerResponse, path: string): Promise<boolean>;
}

interface LoopbackServer {
  /** The base URL, without a final slash. For a browser it includes the token. */
  readonly url: string;
  readonly server: Server;
}

/** The defaults for every response to a browser. A handler that serves a page sets its own content policy. */
const BROWSER_HEADERS = new Map([
  ['cache-control', 'no-store'],
  ['content-security-policy', "sandbox; default-src 'none'; frame-ancestors 'none'"],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['referrer-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
]);

export async function startLoopbackServer({ port, token, client, handle }: LoopbackOptions): Promise<LoopbackServer> {
  const forBrowser = client === 'browser';
  const prefix = forBrowser ? `/${token}` : '';
  const hostNames = forBrowser ? ['127.0.0.1'] : ['127.0.0.1', 'localhost'];

  function isAuthorized({ url = '', method, headers, socket }: IncomingMessage): boolean {
    const offered = forBrowser ? /^\/([^/]*)\//.exec(url) : /^bearer +(.*)$/i.exec(headers.authorization ?? '');
    // The hashes have equal lengths, which a comparison in constant time needs.
    const hasToken = timingSafeEqual(hash('sha256', offered?.[1] ?? '', 'buffer'), hash('sha256', token, 'buffer'));
    const isOwnHost = hostNames.some((name) => headers.host === `${name}:${socket.localPort}`);
    const isOwnOrigin =
      headers.origin === undefined ? !forBrowser || method === 'GET' : headers.origin === `http://${headers.host}`;
    return hasToken && isOwnHost && isOwnOrigin;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.sendDate = false;
    if (forBrowser) for (const [name, value] of BROWSER_HEADERS) response.setHeader(name, value);
    const path = (request.url ?? '').slice(prefix.length);
    if (isAuthorized(request) && (await handle(request, response, path).catch(() => false))) return;
    if (response.headersSent) response.destroy();
    else if (forBrowser) response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found.\n');
    else response.writeHead(404, { connection: 'close' }).end();
  }

  // Node would answer a missing Host or an unknown Expect header itself, with a status other than 404.
  const server = createServer({ requireHostHeader: false }, serve).on('checkExpectation', serve);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`, server };
}
