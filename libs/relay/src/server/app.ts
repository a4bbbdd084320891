// The relay's HTTP routes, and the token check for registering or releasing a name.
import { isMachineName } from '@belay/secure';
import { isLoopback } from '@belay/wire';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { Hono } from 'hono/tiny';
import { bearerHeader, TOKEN_ERROR_HEADER, type TokenError } from '../protocol.ts';
import { type PageReader, servePageFile } from './page.ts';
import type { ConnectRequest } from './room-host.ts';

const FORWARDING_HEADER = /^(forwarded|via|x-forwarded-.*|x-real-ip|cf-connecting-ip|true-client-ip)$/;

const TOKEN_ERRORS = {
  'token-missing': [401, "Registering a machine takes the operator's token: set BELAY_RELAY_TOKEN."],
  'token-wrong': [401, 'The token is wrong: check BELAY_RELAY_TOKEN.'],
  'token-unset': [403, 'This relay has no token: set BELAY_RELAY_TOKEN (on Cloudflare, with `wrangler secret put`).'],
} as const;

/** The bindings that the host (Node or a Worker) passes with each request. */
interface RelayBindings {
  readonly token: string | undefined;
  /** True if the relay listens only on loopback. A request cannot prove this, because its Host header can be forged. */
  readonly loopback: boolean;
  readonly page?: PageReader | undefined;
  /** Upgrades the request to a WebSocket, and adds the socket to the named room. */
  joinRoom(request: ConnectRequest): Promise<Response>;
}

export function relayApp(): Hono<{ Bindings: RelayBindings }> {
  const app = new Hono<{ Bindings: RelayBindings }>();

  app.get('*', async (c, next) => (await servePageFile(c.req.path, c.env.page)) ?? next());

  app.on('GET', ['/', '/v1'], (c) => {
    const usable = c.env.token?.trim() || c.env.loopback;
    return c.text(`This is a belay relay.\n${usable ? '' : `${TOKEN_ERRORS['token-unset'][1]}\n`}`);
  });

  app.get('/v1/:name/:role', (c) => {
    const { name, role } = c.req.param();
    if (!isMachineName(name) || (role !== 'engine' && role !== 'window' && role !== 'release')) return c.notFound();
    if (c.req.header('upgrade')?.toLowerCase() !== 'websocket') return c.text('Connect with a WebSocket.\n', 426);
    if (role === 'window') return c.env.joinRoom({ role, name, ticket: c.req.query('ticket') });
    const tokenError = checkToken(c.req.raw, c.env);
    if (!tokenError) return c.env.joinRoom({ role, name });
    const [status, message] = TOKEN_ERRORS[tokenError];
    return c.text(`${message}\n`, status, { [TOKEN_ERROR_HEADER]: tokenError });
  });

  return app;
}

function checkToken(request: Request, { token, loopback }: RelayBindings): TokenError | undefined {
  if (!token?.trim()) return loopback && isFromThisMachine(request) ? undefined : 'token-unset';
  const offered = request.headers.get('authorization');
  if (offered === null) return 'token-missing';
  return digest(offered) === digest(bearerHeader(token)) ? undefined : 'token-wrong';
}

/** Tokens are compared by hash, so that the time taken reveals nothing about the real token. */
const digest = (text: string): string => bytesToHex(sha256(utf8ToBytes(text)));

/** Listening on loopback is not enough, because web pages, tunnels and DNS rebinding can all reach it. */
function isFromThisMachine(request: Request): boolean {
  const url = new URL(request.url);
  const origin = request.headers.get('origin') ?? url.origin;
  const forwarded = [...request.headers.keys()].some((header) => FORWARDING_HEADER.test(header));
  return isLoopback(url.hostname) && origin === url.origin && !forwarded;
}
