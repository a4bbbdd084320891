// What a tool call would do. Agents describe their calls in these terms, and the guard judges them.

/** What a call would do, in the terms that the guard judges. Paths are absolute. */
export type Action =
  | { readonly kind: 'read'; readonly path: string }
  | { readonly kind: 'write'; readonly path: string; readonly diff: string }
  | { readonly kind: 'run'; readonly command: string }
  /** Another program's tool, by its name over there. The paths, commands and URLs in its JSON are judged. */
  | { readonly kind: 'external'; readonly name: string; readonly args: unknown }
  /** Starting a server that the workspace names. `digest` stands for all that `shown` shows. */
  | {
      readonly kind: 'start';
      readonly server: string;
      readonly shown: string;
      readonly digest: string;
      readonly command?: string;
      readonly url?: string;
    }
  /** A call that cannot run, such as one with bad arguments. It is shown, and its result says why. */
  | { readonly kind: 'none' };
