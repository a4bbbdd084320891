// What the usual questions make of a call, apart from any policy.

export type Verdict =
  | { readonly decision: 'allow' }
  | {
      readonly decision: 'ask';
      readonly title: string;
      /** The exact command, or the path with its real path if that differs. */
      readonly subject: string;
      readonly always?: Always;
    };

/** What answering "always" would let through from now on. */
export interface Always {
  /** Follows "always allow", such as `npm test` or `this exact command`. */
  readonly label: string;
  /** Opaque. Keep them for the workspace, and pass them to `judge`. */
  readonly grants: string[];
}
