// The half of an OAuth login that runs on the engine's machine. The user's device supplies only the browser.
import { randomUUID } from 'node:crypto';
import type { Environment } from '@belay/home';
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
} from '@modelcontextprotocol/client';
import { createFetch, withTimeLimit } from '../http-fetch.ts';
import { type Login, withTokens } from './store.ts';

export interface LoginRequest {
  readonly serverUrl: string;
  /** The entry's own headers. Only the server's origin gets them. */
  readonly headers: Readonly<Record<string, string>>;
  readonly redirectUrl: string;
  /** Without it, belay registers itself. */
  readonly client?: Login['client'];
  /** Replaces the scopes that the server suggests. */
  readonly scope?: string;
  /** Asked for in addition. */
  readonly earlierScope?: string;
  readonly settings: Environment;
  /** Shows the page to the user, and resolves with the address that it redirects to. */
  authorize(page: string): Promise<string>;
}

type Progress = { -readonly [Key in keyof Login]?: Login[Key] } & { verifier?: string; page?: URL };

export async function logIn(request: LoginRequest): Promise<Login> {
  const { serverUrl, redirectUrl } = request;
  const fetchFn = createRequestFetch(request);
  const state = randomUUID();
  const held: Progress = { client: request.client };
  const provider = createProvider(held, redirectUrl, state);
  const challenge = await askForChallenge(serverUrl, fetchFn);
  const { resourceMetadataUrl, scope: suggested } = extractWWWAuthenticateParams(challenge);
  const scope = computeScopeUnion(request.scope ?? suggested, request.earlierScope);
  const options = { serverUrl, resourceMetadataUrl, scope, fetchFn };
  await auth(provider, options).catch((error: unknown) => {
    throw explainStart(error, held, challenge.status);
  });

  const answer = new URL(await request.authorize(String(held.page))).searchParams;
  if (answer.get('state') !== state) throw new Error('the address has the state of another login');
  const authorizationCode = answer.get('code');
  if (!authorizationCode) throw new Error(describeDenial(answer));
  await auth(provider, { ...options, authorizationCode, iss: answer.get('iss') ?? undefined });
  const { client, discovery, tokens, page } = held;
  if (!client || !discovery || !tokens) throw new Error('the server gave no token');
  const registeredRedirect = client.client_id === request.client?.client_id ? redirectUrl : undefined;
  const asked = page?.searchParams.get('scope') ?? undefined;
  return withTokens({ client, registeredRedirect, discovery, scope: asked }, tokens);
}

function createRequestFetch({ serverUrl, headers, settings }: LoginRequest): FetchLike {
  const plain = withTimeLimit(createFetch(settings));
  return (url, init) => {
    const own = new URL(url).origin === new URL(serverUrl).origin ? headers : {};
    return plain(url, { ...init, headers: { ...own, ...Object.fromEntries(new Headers(init?.headers)) } });
  };
}

function createProvider(held: Progress, redirectUrl: string, state: string): OAuthClientProvider {
  return {
    redirectUrl,
    clientMetadata: {
      client_name: 'belay',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    // Its warnings are for a program's author, and would print in the user's terminal.
    sdkLogger: { warn: () => {} },
    state: () => state,
    clientInformation: () => held.client,
    saveClientInformation: (client) => void Object.assign(held, { client }),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(held, { tokens }),
    redirectToAuthorization: (page) => void Object.assign(held, { page }),
    codeVerifier: () => held.verifier ?? '',
    saveCodeVerifier: (verifier) => void Object.assign(held, { verifier }),
    discoveryState: () => held.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(held, { discovery }),
  };
}

/** A server's 401 says where to log in. Some servers take only POST, and those of the older transport only GET. */
async function askForChallenge(serverUrl: string, fetchFn: FetchLike): Promise<Response> {
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const ask = async (init: RequestInit, url = serverUrl): Promise<Response> => {
    const response = await fetchFn(url, { headers, ...init });
    await response.body?.cancel();
    // Many servers redirect `/mcp` to `/mcp/`.
    const moved = [307, 308].includes(response.status) && URL.parse(response.headers.get('location') ?? '', url);
    const isFollowed = moved && url === serverUrl && moved.href !== url && moved.origin === new URL(url).origin;
    return isFollowed ? ask(init, moved.href) : response;
  };
  const posted = await ask({ method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }) });
  return [404, 405].includes(posted.status) ? ask({ method: 'GET' }) : posted;
}

function explainStart(error: unknown, { client, discovery }: Progress, status: number): unknown {
  if (error instanceof SyntaxError)
    return new Error("it answered with a web page or other text in place of OAuth's JSON, so check the server's URL");
  if (client || !discovery) return error;
  const metadata = discovery.authorizationServerMetadata;
  if (!metadata) return new Error(`it answered HTTP ${status}, and publishes no OAuth settings`);
  if (metadata.registration_endpoint) return error;
  return new Error('it takes only clients that you register with it, so give --client-id and --callback-port');
}

function describeDenial(answer: URLSearchParams): string {
  const [code, description] = [answer.get('error'), answer.get('error_description')];
  const cause = code === 'access_denied' ? 'access was denied' : `the server answered ${code ?? 'with no code'}`;
  return description ? `${cause}: ${description}` : cause;
}
