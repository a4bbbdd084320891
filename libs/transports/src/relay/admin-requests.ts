// Requests that need the relay's token. Each opens one WebSocket, and the relay's first message is the response.

import type { Environment } from '@belay/home';
import { CHALLENGE, engineUrl, releaseUrl, type SocketEnding } from '@belay/relay/ends';
import { isMachineName } from '@belay/secure';
import { hostingRefusals, type Refusal, relayRefusals } from '@belay/wire';
import { nodeSocketOpener } from './node-socket.ts';

const TIMEOUT_MS = 15_000;

interface AdminRequest {
  readonly relay: string;
  readonly name: string;
  readonly token: string | undefined;
  readonly env: Environment;
}

/** Checks the token without claiming the name. Resolves with a refusal if the relay would not register this machine. */
export async function tryToken(request: AdminRequest): Promise<Refusal | undefined> {
  const answer = await sendRequest(engineUrl(request.relay, request.name), request);
  if (answer.kind === 'relay-message' && answer.code.startsWith(`${CHALLENGE} `)) return undefined;
  return toRefusal(answer, request.relay);
}

export async function releaseName(request: AdminRequest): Promise<void> {
  const { relay, name } = request;
  if (!isMachineName(name)) throw relayRefusals.badMachineName();
  const answer = await sendRequest(releaseUrl(relay, name), request);
  const code = answer.kind === 'relay-message' && answer.code;
  if (code === 'in-use') throw hostingRefusals.nameInUse(name);
  if (code === 'unowned') throw hostingRefusals.nameUnowned(name, relay);
  if (code !== 'released') throw toRefusal(answer, relay);
}

export function tokenRefusal(reason: SocketEnding, relay: string): Refusal | undefined {
  switch (reason.kind === 'relay-message' && reason.code) {
    case 'token-missing':
      return relayRefusals.tokenMissing(relay);
    case 'token-wrong':
      return relayRefusals.tokenWrong(relay);
    case 'token-unset':
      return relayRefusals.tokenUnset(relay);
    default:
      return undefined;
  }
}

function toRefusal(answer: SocketEnding, relay: string): Refusal {
  if (answer.kind === 'lost') return relayRefusals.relayUnreachable(relay, answer.cause);
  return tokenRefusal(answer, relay) ?? relayRefusals.notARelay(relay, true);
}

async function sendRequest(url: string, { env, token }: AdminRequest): Promise<SocketEnding> {
  const { promise, resolve } = Promise.withResolvers<SocketEnding>();
  const timeout = setTimeout(resolve, TIMEOUT_MS, { kind: 'lost', cause: 'no answer' });
  const socket = nodeSocketOpener(env, token)(url, {
    message: (code) => resolve(typeof code === 'string' ? { kind: 'relay-message', code } : { kind: 'not-a-relay' }),
    closed: resolve,
  });
  const answer = await promise;
  clearTimeout(timeout);
  socket.abort();
  return answer;
}
