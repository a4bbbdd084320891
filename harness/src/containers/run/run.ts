// What main.ts hands to the scenarios, which vitest runs in other processes.

export const RUN_VARIABLE = 'BELAY_E2E_RUN';

export interface Run {
  /** Starts the name of every container and network, which is how they are found again. */
  readonly prefix: string;
  /** The images' tag. */
  readonly tag: string;
  readonly hasRegistry: boolean;
  /** Holds a folder for each `Cargo`. */
  readonly cargo: string;
  /** Where a failed scenario's screens and logs go. */
  readonly failures: string;
}

export function currentRun(): Run {
  const run = process.env[RUN_VARIABLE];
  if (!run) throw new Error('The scenarios need their images: run them with `nx run harness:e2e`.');
  return JSON.parse(run);
}
