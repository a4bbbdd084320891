// The messages between the OpenCode plugin and its belay process. Each is one line of JSON.

export type HookRequest =
  /** The shell that OpenCode would use, or an empty string. */
  | { readonly type: 'shell'; readonly shell: string }
  | {
      readonly type: 'before';
      readonly call: string;
      readonly tool: string;
      readonly name: string;
      readonly args: unknown;
    }
  | { readonly type: 'after'; readonly call: string; readonly outcome: 'ok' | 'failed' }
  /** The cost of a model call, in US dollars. */
  | { readonly type: 'spend'; readonly cost: number };

/** Each request gets one reply, in order. */
export interface HookReply {
  /** If present, the call must not run, and this is the reason. */
  readonly refusal?: string;
  /** The shell for OpenCode to use instead. */
  readonly shell?: string;
  /** Variables for the command, with which that shell keeps it from the policies. */
  readonly env?: Record<string, string>;
}

/** Starts the line on stderr with which a command says that it waits for a person. */
export const WAITING = 'Waiting for you in belay: ';
