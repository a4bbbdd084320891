// The settings of one run, which main.ts passes through the environment to the scenarios in vitest's processes.

export const RUN_VARIABLE = 'BELAY_E2E_RUN';

export interface RunSettings {
  /** The prefix of every container and network name. The clean-up finds them by it. */
  readonly prefix: string;
  /** The images' tag. */
  readonly tag: string;
  readonly hasRegistry: boolean;
  /** The folder that holds a subfolder for each `Artifact`. */
  readonly artifacts: string;
  /** Where a failed scenario's screens and logs go. */
  readonly failures: string;
}

export function currentRun(): RunSettings {
  const run = process.env[RUN_VARIABLE];
  if (!run) throw new Error('The scenarios need their images: run them with `nx run harness:e2e`.');
  return JSON.parse(run);
}
