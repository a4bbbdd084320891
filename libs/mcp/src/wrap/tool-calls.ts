// Tracks each `tools/call` request in the wrapper: checks it with the guard, asks the user if needed, forwards it to
// the server, and records one receipt.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Answer, Call, Outcome, Question } from '@belay/guard';
import type { Sentry } from '../external-guard.ts';
import { answerIn, type Client, clientIn, elicitationOf } from './elicitation.ts';
import {
  cancellationOf,
  errorFor,
  type Fields,
  fieldsOf,
  INVALID_PARAMS,
  INVALID_REQUEST,
  isStateless,
  keyOf,
  type Message,
} from './message.ts';

/** How long a stateless client has to repeat a call with the input that it was asked for. */
const AWAY_MS = 24 * 3_600_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Ends {
  toServer(message: Message): Promise<void>;
  /** `relatedId` is the id of the client's request that the message belongs to. */
  toClient(message: Message, about?: unknown): Promise<void>;
}

interface Open {
  readonly call: Call;
  request: Message;
  /** True once the guard has allowed the call and it was sent to the server. */
  started: boolean;
  wait?: Wait;
}

/**
 * A call that is waiting for the client. `token` is the id of the wrapper's request to the client or, for a stateless
 * client, the `requestState` with which it repeats the call.
 */
interface Wait {
  readonly token: string;
  readonly question?: Question;
  /** The parameters to send to the server in place of the wrapper's own `requestState` and `inputResponses`. */
  readonly restore: Fields;
  readonly timer: NodeJS.Timeout;
}

export class Calls {
  /** The client as it described itself in `initialize`. */
  client: Client | undefined;
  readonly #sentry: Sentry;
  readonly #prefix: string;
  readonly #ends: Ends;
  readonly #byRequest = new Map<string, Open>();
  readonly #byToken = new Map<unknown, Open>();

  constructor(sentry: Sentry, server: string | undefined, ends: Ends) {
    this.#sentry = sentry;
    this.#prefix = server ? `${server}__` : '';
    this.#ends = ends;
  }

  has(id: unknown): boolean {
    return this.#byRequest.has(keyOf(id));
  }

  /** Resolves once the call has been forwarded or refused, or its question has been sent. */
  async take(request: Message): Promise<void> {
    const { id, params } = request;
    const { name, arguments: args = {}, requestState } = fieldsOf(params);
    if (typeof name !== 'string') return this.#ends.toClient(errorFor(id, INVALID_PARAMS, 'Name the tool to call.'));
    if (this.has(id)) return this.#ends.toClient(errorFor(id, INVALID_REQUEST, 'A call with this id is under way.'));

    const action = { kind: 'external', name, args } as const;
    const earlier = this.#byToken.get(requestState);
    // An answer is valid only for the exact call that the user was shown.
    if (earlier && isDeepStrictEqual(earlier.call.action, action)) return this.#resume(earlier, request);
    const open: Open = { call: this.#sentry.callOf(this.#prefix + name, args, action), request, started: false };
    this.#byRequest.set(keyOf(id), open);
    return this.#judge(open);
  }

  /** Handles a response from the client. Resolves with false if it does not answer one of the wrapper's questions. */
  async takeReply({ id, result }: Message): Promise<boolean> {
    const open = this.#byToken.get(id);
    if (open) await this.#answered(open, result);
    return open !== undefined;
  }

  /** Handles the server's response to a call, and forwards it to the client. */
  async takeResponse(response: Message): Promise<void> {
    const open = this.#byRequest.get(keyOf(response.id));
    if (!open?.started) return;
    const { result } = response;
    if (result?.resultType === 'input_required') {
      return this.#sendAway(open, result, this.#wait(open, { requestState: result.requestState }));
    }
    const handedOff = result?.task !== undefined || result?.resultType === 'task';
    this.#close(open, !result || result.isError ? 'failed' : handedOff ? 'unknown' : 'ok');
    return this.#ends.toClient(response);
  }

  cancel(id: unknown): void {
    const open = this.#byRequest.get(keyOf(id));
    if (open?.wait) void this.#ends.toClient(cancellationOf(open.wait.token));
    if (open) this.#close(open, 'stopped');
  }

  /** Closes every open call, after the server has exited. */
  abandon(): void {
    for (const open of new Set([...this.#byRequest.values(), ...this.#byToken.values()])) this.#giveUp(open);
  }

  async #judge(open: Open, answer?: Answer): Promise<void> {
    const { call, request } = open;
    const ruling = await this.#sentry.before(call, answer);
    // The client cancelled during the check, when the guard had no decision yet from which to make a receipt.
    if (this.#byRequest.get(keyOf(request.id)) !== open) return this.#sentry.after(call.id, 'stopped');
    if (ruling.decision === 'ask') {
      const askable = !answer && this.#clientOf(open)?.canAsk;
      return askable ? this.#ask(open, ruling) : this.#refuse(open, this.#sentry.unanswered(call, ruling));
    }
    if (ruling.decision === 'deny') return this.#refuse(open, ruling.sentence);
    open.started = true;
    return this.#ends.toServer(request);
  }

  #ask(open: Open, question: Question): Promise<void> {
    const { id, params: { requestState, inputResponses } = {} } = open.request;
    const elicitation = elicitationOf(open.call.tool, question);
    const token = this.#wait(open, { requestState, inputResponses }, question);
    return isStateless(open.request)
      ? this.#sendAway(open, { resultType: 'input_required', inputRequests: { belay: elicitation } }, token)
      : this.#ends.toClient({ jsonrpc: '2.0', id: token, ...elicitation }, id);
  }

  /** Ends the request but keeps the call open. A stateless client repeats the call once it has the input. */
  #sendAway({ request: { id } }: Open, result: Fields, requestState: string): Promise<void> {
    this.#byRequest.delete(keyOf(id));
    return this.#ends.toClient({ jsonrpc: '2.0', id, result: { ...result, requestState } });
  }

  #resume(open: Open, request: Message): Promise<void> {
    open.request = { ...request, params: { ...request.params, ...open.wait?.restore } };
    this.#byRequest.set(keyOf(request.id), open);
    return this.#answered(open, fieldsOf(request.params?.inputResponses).belay);
  }

  async #answered(open: Open, reply: unknown, timedOut = false): Promise<void> {
    const question = this.#endWait(open)?.question;
    if (!question) return this.#judge(open);
    const { timeout } = question;
    if (timeout && (timedOut || Date.now() >= timeout.at)) return this.#judge(open, { choice: timeout.choice });
    const answer = answerIn(reply, this.#clientOf(open) ?? clientIn(open.request));
    return answer ? this.#judge(open, answer) : this.#refuse(open, this.#sentry.unanswered(open.call, question));
  }

  #wait(open: Open, restore: Fields, question?: Question): string {
    const token = `belay-${randomUUID()}`;
    const timeOut = (): void => {
      void this.#ends.toClient(cancellationOf(token), open.request.id);
      void this.#answered(open, undefined, true);
    };
    const deadline = isStateless(open.request) ? undefined : question?.timeout?.at;
    const timer =
      deadline === undefined
        ? setTimeout(() => isStateless(open.request) && this.#giveUp(open), AWAY_MS)
        : setTimeout(timeOut, Math.min(deadline - Date.now(), LONGEST_TIMER_MS));
    open.wait = { token, question, restore, timer: timer.unref() };
    this.#byToken.set(token, open);
    return token;
  }

  #endWait(open: Open): Wait | undefined {
    const { wait } = open;
    clearTimeout(wait?.timer);
    this.#byToken.delete(wait?.token);
    open.wait = undefined;
    return wait;
  }

  #clientOf({ request }: Open): Client | undefined {
    return isStateless(request) ? clientIn(request) : this.client;
  }

  /** A refusal is a failed result rather than a JSON-RPC error, because clients show only results to the model. */
  #refuse(open: Open, text: string): Promise<void> {
    this.#close(open, 'denied');
    const resultType = isStateless(open.request) ? 'complete' : undefined;
    const result = { resultType, isError: true, content: [{ type: 'text', text }] };
    return this.#ends.toClient({ jsonrpc: '2.0', id: open.request.id, result });
  }

  #giveUp(open: Open): void {
    this.#close(open, open.started ? 'unknown' : 'stopped');
  }

  #close(open: Open, outcome: Outcome): void {
    const key = keyOf(open.request.id);
    if (this.#byRequest.get(key) === open) this.#byRequest.delete(key);
    this.#endWait(open);
    this.#sentry.after(open.call.id, outcome);
  }
}
