// Chooses ssh's ConnectTimeout for a reconnection. TCP soon retries only every several seconds, so starting a new
// connection notices a recovered network sooner.
import type { StderrTail } from '../session.ts';

const FIRST_SECONDS = 2;
/** Added after each attempt that got no answer, so that even the slowest link eventually connects. */
const STEP_SECONDS = 0.1;
const MAX_SECONDS = 30;

export class ConnectTimeout {
  readonly #applies: boolean;
  #seconds = FIRST_SECONDS;

  /**
   * `config` is the output of `ssh -G`. No timeout is set if the user has one, or with a proxy or jump host, where it
   * would also run during that program's prompts.
   */
  constructor(config: string) {
    this.#applies = /^connecttimeout none$/m.test(config) && !/^proxy(jump|command) /m.test(config);
  }

  get settings(): string[] {
    return this.#applies ? [`ConnectTimeout=${Math.floor(this.#seconds)}`] : [];
  }

  /** Adjusts the timeout according to the stderr of an ssh process that has ended. */
  update({ text }: Pick<StderrTail, 'text'>): void {
    // The server is reachable but slow, and it penalizes clients that leave before logging in.
    if (/timed out during banner exchange/.test(text)) this.#seconds *= 2;
    else if (/connect to host .* timed out/.test(text)) this.#seconds += STEP_SECONDS;
    else this.#seconds = FIRST_SECONDS;
    this.#seconds = Math.min(this.#seconds, MAX_SECONDS);
  }
}
