// The result of the default rules for a call, before any policy is applied.

export type DefaultVerdict =
  | { readonly decision: 'allow' }
  | {
      readonly decision: 'ask';
      readonly title: string;
      /** The exact command, or the path followed by its real path if that differs. */
      readonly subject: string;
      readonly always?: AlwaysOffer;
    };

/** What answering "always" would allow from then on. */
export interface AlwaysOffer {
  /** Completes the phrase "always allow", for example with `npm test` or `this exact command`. */
  readonly label: string;
  /** Opaque strings. Store them for the workspace, and pass them back in each call's `conversation.grants`. */
  readonly grants: string[];
}
