export type Choice = 'allow' | 'always' | 'deny';
/** Text that may be too long to keep in a page. Then `text` is a preview, and `whole` names the rest by hash. */
export interface Clip {
  readonly text: string;
  readonly whole?: { readonly hash: string; readonly size: number };
}
