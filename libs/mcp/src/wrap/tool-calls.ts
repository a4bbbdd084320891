// Tracks each `tools/call` request in the wrapper: checks it with the guard, asks the user if needed, forwards it to
// the server, and records one receipt.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Answer, Outcome, Question } from '@belay/guard';
import { createCall, denyUnasked, type ExternalCall, type ExternalGuard } from '../external-guard.ts';
import { type ClientInfo, parseAnswer, readClientInfo, toElicitation } from './elicitation.ts';
import {
  asFields,
  cancelNotification,
  errorResponse,
  type Fields,
  INVALID_PARAMS,
  INVALID_REQUEST,
  idToKey,
  isStateless,
  type Message,
} from './message.ts';

/** How long a stateless client has to repeat a call with the input that it was asked for. */
const STATELESS_TIMEOUT_MS = 24 * 3_600_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Peers {
  toServer(message: Message): Promise<void>;
  /** `relatedId` is the id of the client's request that the message belongs to. */
  toClient(message: Message, relatedId?: unknown): Promise<void>;
}

interface OpenCall {
  readonly call: ExternalCall;
  request: Message;
  /** True once the guard has allowed the call and it was sent to the server. */
  started: boolean;
  wait?: ClientWait;
}

/**
 * A call that is waiting for the client. `token` is the id of the wrapper's request to the client or, for a stateless
 * client, the `requestState` with which it repeats the call.
 */
interface ClientWait {
  readonly token: string;
  readonly question?: Question;
  /** The parameters to send to the server in place of the wrapper's own `requestState` and `inputResponses`. */
  readonly restore: Fields;
  readonly timer: NodeJS.Timeout;
}

export class ToolCalls {
  /** The client as it described itself in `initialize`. */
  client: ClientInfo | undefined;
  readonly #guard: ExternalGuard;
  readonly #prefix: string;
  readonly #peers: Peers;
  readonly #byRequest = new Map<string, OpenCall>();
  readonly #byToken = new Map<unknown, OpenCall>();

  constructor(guard: ExternalGuard, server: string | undefined, peers: Peers) {
    this.#guard = guard;
    this.#prefix = server ? `${server}__` : '';
    this.#peers = peers;
  }

  has(id: unknown): boolean {
    return this.#byRequest.has(idToKey(id));
  }

  /** Resolves once the call has been forwarded or refused, or its question has been sent. */
  async handleRequest(request: Message): Promise<void> {
    const { id, params } = request;
    const { name, arguments: args = {}, requestState } = asFields(params);
    if (typeof name !== 'string')
      return this.#peers.toClient(errorResponse(id, INVALID_PARAMS, 'Name the tool to call.'));
    if (this.has(id))
      return this.#peers.toClient(errorResponse(id, INVALID_REQUEST, 'A call with this id is under way.'));

    const action = { kind: 'external', name, args } as const;
    const earlier = this.#byToken.get(requestState);
    // An answer is valid only for the exact call that the user was shown.
    if (earlier && isDeepStrictEqual(earlier.call.action, action)) return this.#resume(earlier, request);
    const open: OpenCall = { call: createCall(this.#prefix + name, args, action), request, started: false };
    this.#byRequest.set(idToKey(id), open);
    return this.#check(open);
  }

  /** Handles a response from the client. Resolves with false if it does not answer one of the wrapper's questions. */
  async handleClientReply({ id, result }: Message): Promise<boolean> {
    const open = this.#byToken.get(id);
    if (open) await this.#handleAnswer(open, result);
    return open !== undefined;
  }

  /** Handles the server's response to a call, and forwards it to the client. */
  async handleServerResponse(response: Message): Promise<void> {
    const open = this.#byRequest.get(idToKey(response.id));
    if (!open?.started) return;
    const { result } = response;
    if (result?.resultType === 'input_required') {
      return this.#requireInput(open, result, this.#wait(open, { requestState: result.requestState }));
    }
    const isTask = result?.task !== undefined || result?.resultType === 'task';
    this.#close(open, !result || result.isError ? 'failed' : isTask ? 'unknown' : 'ok');
    return this.#peers.toClient(response);
  }

  cancel(id: unknown): void {
    const open = this.#byRequest.get(idToKey(id));
    if (open?.wait) void this.#peers.toClient(cancelNotification(open.wait.token));
    if (open) this.#close(open, 'stopped');
  }

  /** Closes every open call, after the server has exited. */
  abandonAll(): void {
    for (const open of new Set([...this.#byRequest.values(), ...this.#byToken.values()])) this.#abandon(open);
  }

  async #check(open: OpenCall, answer?: Answer): Promise<void> {
    const { call, request } = open;
    const ruling = await this.#guard.before(call, answer);
    // The client cancelled during the check, when the guard had no decision yet from which to make a receipt.
    if (this.#byRequest.get(idToKey(request.id)) !== open) return this.#guard.after(call.id, 'stopped');
    if (ruling.decision === 'ask') {
      const askable = !answer && this.#findClient(open)?.canAsk;
      return askable ? this.#ask(open, ruling) : this.#refuse(open, denyUnasked(this.#guard, call, ruling));
    }
    if (ruling.decision === 'deny') return this.#refuse(open, ruling.sentence);
    open.started = true;
    return this.#peers.toServer(request);
  }

  #ask(open: OpenCall, question: Question): Promise<void> {
    const { id, params: { requestState, inputResponses } = {} } = open.request;
    const elicitation = toElicitation(open.call.tool, question);
    const token = this.#wait(open, { requestState, inputResponses }, question);
    return isStateless(open.request)
      ? this.#requireInput(open, { resultType: 'input_required', inputRequests: { belay: elicitation } }, token)
      : this.#peers.toClient({ jsonrpc: '2.0', id: token, ...elicitation }, id);
  }

  /** Ends the request but keeps the call open. A stateless client repeats the call once it has the input. */
  #requireInput({ request: { id } }: OpenCall, result: Fields, requestState: string): Promise<void> {
    this.#byRequest.delete(idToKey(id));
    return this.#peers.toClient({ jsonrpc: '2.0', id, result: { ...result, requestState } });
  }

  #resume(open: OpenCall, request: Message): Promise<void> {
    open.request = { ...request, params: { ...request.params, ...open.wait?.restore } };
    this.#byRequest.set(idToKey(request.id), open);
    return this.#handleAnswer(open, asFields(request.params?.inputResponses).belay);
  }

  async #handleAnswer(open: OpenCall, reply: unknown, timedOut = false): Promise<void> {
    const question = this.#endWait(open)?.question;
    if (!question) return this.#check(open);
    const { timeout } = question;
    if (timeout && (timedOut || Date.now() >= timeout.at)) return this.#check(open, { choice: timeout.choice });
    const answer = parseAnswer(reply, this.#findClient(open) ?? readClientInfo(open.request));
    return answer ? this.#check(open, answer) : this.#refuse(open, denyUnasked(this.#guard, open.call, question));
  }

  #wait(open: OpenCall, restore: Fields, question?: Question): string {
    const token = `belay-${randomUUID()}`;
    const timeOut = (): void => {
      void this.#peers.toClient(cancelNotification(token), open.request.id);
      void this.#handleAnswer(open, undefined, true);
    };
    const deadline = isStateless(open.request) ? undefined : question?.timeout?.at;
    const timer =
      deadline === undefined
        ? setTimeout(() => isStateless(open.request) && this.#abandon(open), STATELESS_TIMEOUT_MS)
        : setTimeout(timeOut, Math.min(deadline - Date.now(), MAX_TIMER_MS));
    open.wait = { token, question, restore, timer: timer.unref() };
    this.#byToken.set(token, open);
    return token;
  }

  #endWait(open: OpenCall): ClientWait | undefined {
    const { wait } = open;
    clearTimeout(wait?.timer);
    this.#byToken.delete(wait?.token);
    open.wait = undefined;
    return wait;
  }

  #findClient({ request }: OpenCall): ClientInfo | undefined {
    return isStateless(request) ? readClientInfo(request) : this.client;
  }

  /** A refusal is a failed result rather than a JSON-RPC error, because clients show only results to the model. */
  #refuse(open: OpenCall, text: string): Promise<void> {
    this.#close(open, 'denied');
    const resultType = isStateless(open.request) ? 'complete' : undefined;
    const result = { resultType, isError: true, content: [{ type: 'text', text }] };
    return this.#peers.toClient({ jsonrpc: '2.0', id: open.request.id, result });
  }

  #abandon(open: OpenCall): void {
    this.#close(open, open.started ? 'unknown' : 'stopped');
  }

  #close(open: OpenCall, outcome: Outcome): void {
    const key = idToKey(open.request.id);
    if (this.#byRequest.get(key) === open) this.#byRequest.delete(key);
    this.#endWait(open);
    this.#guard.after(open.call.id, outcome);
  }
}
