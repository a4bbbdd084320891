// Decides which window has the keyboard: the one with the highest claim, with ties going to the highest window id.

export interface Claim {
  readonly window: string;
  readonly claim: number;
}

export function holderOf<T extends Claim>(present: readonly T[]): T | undefined {
  let holder: T | undefined;
  for (const each of present) {
    if (each.claim > 0 && (!holder || outranks(each, holder))) holder = each;
  }
  return holder;
}

const outranks = (a: Claim, b: Claim): boolean => a.claim > b.claim || (a.claim === b.claim && a.window > b.window);
