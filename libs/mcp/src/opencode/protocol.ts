// What the plugin and its belay process say to each other, as a line of JSON each.

export type Request =
  | {
      readonly type: 'before';
      readonly call: string;
      readonly tool: string;
      readonly name: string;
      readonly args: unknown;
    }
  | { readonly type: 'after'; readonly call: string; readonly outcome: 'ok' | 'failed' }
  /** What a model cost, in US dollars. */
  | { readonly type: 'spend'; readonly cost: number };

/** One for each request, in order. */
export interface Reply {
  /** Why the call must not run. */
  readonly refusal?: string;
}
