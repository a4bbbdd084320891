// What a tool call would do. Agents describe their calls in these terms, and the guard judges them.

/** Paths are absolute. */
export type Action =
  | { readonly kind: 'read'; readonly path: string }
  | { readonly kind: 'write'; readonly path: string; readonly diff: string }
  | { readonly kind: 'run'; readonly command: string }
  /** A tool of another program, under that program's name for it. Paths, commands and URLs in `args` are judged. */
  | { readonly kind: 'external'; readonly name: string; readonly args: unknown }
  /** Starting an MCP server that the workspace defines. `digest` identifies the definition that `shown` displays. */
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
