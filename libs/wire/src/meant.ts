// Which name a mistyped word was meant to be, for a refusal's next step.

/** The first name that is one slip of the fingers away, or else the only one that starts with the word. */
export function didYouMean(typed: string, names: readonly string[]): string | undefined {
  const word = typed.toLowerCase();
  const longer = names.filter((name) => word !== '' && name.startsWith(word));
  return names.find((name) => isSlip(word, name)) ?? (longer.length === 1 ? longer[0] : undefined);
}

/** They differ by a letter that is added, dropped or changed, or by two that are swapped. */
function isSlip(word: string, name: string): boolean {
  let same = 0;
  while (same < word.length && word[same] === name[same]) same++;
  const [typed, wanted] = [word.slice(same), name.slice(same)];
  const swapped = typed.charAt(1) + typed.charAt(0) + typed.slice(2);
  return [typed.slice(1), swapped].includes(wanted) || [typed, typed.slice(1)].includes(wanted.slice(1));
}
