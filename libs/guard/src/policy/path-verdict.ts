// What a policy allows for a path in the sandbox.

export interface PathEntry {
  readonly path: string;
  readonly isFolder: boolean;
}

/** From the least access to the most. A folder's verdict is what holds for anything in it. */
export const PATH_VERDICTS = ['none', 'forbidden', 'read', 'write'] as const;
export type PathVerdict = (typeof PATH_VERDICTS)[number];
