// Asks the engine's guard, from a process that an outside agent has started and from which BELAY_HOME is hidden.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import type { Answer, Outcome, Ruling } from '@belay/guard';
import type { Home } from '@belay/home';
import { final, messageOf } from '@belay/wire';
import { readLines } from '@belay/workspace/processes';
import { denyUnjudged, type ExternalCall, type ExternalGuard } from '../external-guard.ts';
import { addressSchema, type CallSource } from './protocol.ts';

export class EngineGuard implements ExternalGuard {
  readonly #request: ClientRequest;
  readonly #pending: ((ruling: Ruling) => void)[] = [];
  readonly #ended: Promise<void>;
  #lost: Ruling | undefined;

  static async connect(home: Home, folder: string, source: CallSource): Promise<EngineGuard> {
    try {
      const { url, token } = addressSchema.parse(JSON.parse(readFileSync(home.guardAddress, 'utf8')));
      const options = { method: 'POST', agent: false, headers: { authorization: `Bearer ${token}` } };
      const sent = request(`${url}/?${new URLSearchParams({ folder, source })}`, options).on('error', () => {});
      sent.write('\n');
      const [response] = (await once(sent, 'response')) as [IncomingMessage];
      if (response.statusCode === 200) return new EngineGuard(sent, response);
      throw new Error(`it serves no agent in ${folder}`);
    } catch (error) {
      const cause = `The engine's guard cannot be asked (${messageOf(error)})`;
      throw final('no-guard', `${cause}: have the agent start this in the conversation's workspace.`);
    }
  }

  private constructor(sent: ClientRequest, response: IncomingMessage) {
    this.#request = sent;
    this.#ended = this.#read(response).then(
      () => this.#lose('it was closed'),
      (error) => this.#lose(messageOf(error)),
    );
  }

  before(call: ExternalCall, answer?: Answer): Promise<Ruling> {
    if (this.#lost) return Promise.resolve(this.#lost);
    this.#send({ type: 'before', call, answer });
    return new Promise((resolve) => this.#pending.push(resolve));
  }

  after(id: string, outcome: Outcome): void {
    this.#send({ type: 'after', id, outcome });
  }

  spend(cost: number): void {
    this.#send({ type: 'spend', cost });
  }

  /** Resolves once the engine has written the receipts. */
  close(): Promise<void> {
    this.#request.end();
    return this.#ended;
  }

  #send(message: object): void {
    this.#request.write(`${JSON.stringify(message)}\n`);
  }

  async #read(response: IncomingMessage): Promise<void> {
    for await (const line of readLines(response)) this.#pending.shift()?.(JSON.parse(line));
  }

  #lose(why: string): void {
    const lost = denyUnjudged(`The connection to the engine's guard is lost (${why}): restart the agent.`);
    this.#lost = lost;
    for (const resolve of this.#pending.splice(0)) resolve(lost);
  }
}
