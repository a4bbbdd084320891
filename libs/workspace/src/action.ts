// What a tool call would do. Agents describe their calls in these terms, and the guard judges them.
import type { Access } from './access.ts';

/** What a sandboxed command may do to the workspace. `unavailable` means that the sandbox failed its probe (X4). */
export type Containment = 'workspace' | 'read-only' | 'unavailable';

/** Paths are absolute. `real` is the file that the tool will open, if a link makes that differ from `path`. */
export type Action =
  | { readonly kind: 'read'; readonly path: string; readonly real?: string }
  | { readonly kind: 'write'; readonly path: string; readonly real?: string; readonly diff: string }
  | {
      readonly kind: 'run';
      readonly command: string;
      /** Absent if the command is not meant to run in the sandbox. */
      readonly sandbox?: Containment;
      readonly access?: readonly Access[];
      /** The model's reason for wanting the access. */
      readonly reason?: string;
    }
  /** Access that a running command turns out to need, such as a host that it dials. */
  | { readonly kind: 'access'; readonly access: readonly Access[]; readonly reason?: string }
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
