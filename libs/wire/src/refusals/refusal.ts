// The error class for expected failures. Its message is one sentence for the user, with the cause and the next step.

export class Refusal extends Error {
  override readonly name = 'Refusal';
  /** A stable identifier for programs. */
  readonly code: string;
  /** True if retrying cannot help. After any other refusal, the client reconnects or retries. */
  readonly final: boolean;

  constructor(code: string, sentence: string, final: boolean) {
    super(sentence);
    this.code = code;
    this.final = final;
  }
}

export const final = (code: string, sentence: string): Refusal => new Refusal(code, sentence, true);

export const retryable = (code: string, sentence: string): Refusal => new Refusal(code, sentence, false);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
