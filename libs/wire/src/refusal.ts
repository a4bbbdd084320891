// An expected failure: one sentence for the person, with its cause and the next step.

export class Refusal extends Error {
  override readonly name = 'Refusal';
  /** Stable, for programs. The catalogue lists them. */
  readonly code: string;
  /** Trying again cannot help. Every other refusal is worth a redial. */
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
