// Suggests the name that a user meant to type, for use in error messages.

/** Returns the first name that is one typo away, or else the only name that starts with the word. */
export function didYouMean(typed: string, names: readonly string[]): string | undefined {
  const word = typed.toLowerCase();
  const longer = names.filter((name) => word !== '' && name.startsWith(word));
  return names.find((name) => isTypo(word, name)) ?? (longer.length === 1 ? longer[0] : undefined);
}

/** A typo is one letter added, dropped or changed, or two adjacent letters swapped. */
function isTypo(word: string, name: string): boolean {
  let same = 0;
  while (same < word.length && word[same] === name[same]) same++;
  const [typed, wanted] = [word.slice(same), name.slice(same)];
  const swapped = typed.charAt(1) + typed.charAt(0) + typed.slice(2);
  return [typed.slice(1), swapped].includes(wanted) || [typed, typed.slice(1)].includes(wanted.slice(1));
}
