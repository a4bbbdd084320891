// How long a redial waits to be answered. TCP's own tries are soon many seconds apart, and a new dial's are not.
import type { Complaints } from './session.ts';

const FIRST_SECONDS = 2;
/** Added for each dial that nothing answered, so that even the slowest link gets its turn. */
const STEP_SECONDS = 0.1;
const LONGEST_SECONDS = 30;

export class ConnectLimit {
  readonly #applies: boolean;
  #seconds = FIRST_SECONDS;

  /** `config` is from `ssh -G`. Through a proxy or a jump host, the limit would also run while that asks a person. */
  constructor(config: string) {
    this.#applies = /^connecttimeout none$/m.test(config) && !/^proxy(jump|command) /m.test(config);
  }

  get settings(): string[] {
    return this.#applies ? [`ConnectTimeout=${Math.floor(this.#seconds)}`] : [];
  }

  /** From what an ssh said before it ended. */
  learn({ text }: Pick<Complaints, 'text'>): void {
    // The server was there and slow, and it counts such visits against us.
    if (/timed out during banner exchange/.test(text)) this.#seconds *= 2;
    else if (/connect to host .* timed out/.test(text)) this.#seconds += STEP_SECONDS;
    else this.#seconds = FIRST_SECONDS;
    this.#seconds = Math.min(this.#seconds, LONGEST_SECONDS);
  }
}
