// The commands that "always" can remember by their first words. This is a list of known commands rather than of
// dangerous ones, because no list of wrappers and interpreters could be complete.
import type { Words } from './simple-commands.ts';

interface CommandFamily {
  /** A comma-separated list. A final `*` matches one name, such as a script's, which becomes part of the prefix. */
  readonly prefixes: string;
  /** Matches arguments that make the command run another program, or write or delete an arbitrary path. */
  readonly unless?: RegExp;
}

const COMMAND_FAMILIES: readonly CommandFamily[] = [
  { prefixes: 'basename,cat,cd,cmp,cut,df,diff,dirname,du,echo,false,grep,head,id,jq,ls,mkdir,nl,ps,pwd' },
  { prefixes: 'readlink,realpath,seq,sleep,stat,tail,tr,true,uname,wc,which,whoami' },
  { prefixes: 'find', unless: /^-(exec|ok|delete|fprint|fls)/ },
  { prefixes: 'rg', unless: /^--(pre|hostname-bin)/ },
  { prefixes: 'sort', unless: /^(-[^-]*o|--o|--co)/ },
  { prefixes: 'git add,git blame,git commit,git ls-files,git rev-parse,git status', unless: /^--output/ },
  { prefixes: 'git diff,git log,git show', unless: /^--(ou|ext)/ },
  {
    prefixes: 'npm test,npm run *,npm ls,pnpm test,pnpm run *,yarn test,yarn run *',
    unless: /^--?(scr|shell|node-o|config|userc|globalc|pref|dir|cwd|C)/,
  },
  { prefixes: 'cargo build,cargo check,cargo clippy,cargo fmt,cargo test', unless: /^(--config|--manifest-path|-Z)/ },
  { prefixes: 'go build,go fmt,go test,go vet', unless: /^--?(exec|toolexec|vettool|ldflags|o)(=|$)/ },
  { prefixes: 'make *', unless: /=|^--|^-[^-]*[CEf]/ },
  { prefixes: 'eslint,jest,mypy,pytest,ruff check,tsc,vitest' },
];

/** Returns the prefix of this command that can be granted, if there is one. */
export function findGrantablePrefix(words: Words): string | undefined {
  for (const { prefixes, unless } of COMMAND_FAMILIES) {
    const pattern = prefixes
      .split(',')
      .map((prefix) => prefix.split(' '))
      .find((candidate) => candidate.every((expected, index) => matches(expected, words[index])));
    if (!pattern) continue;
    // A word that is only known at run time could expand to one of the unsafe arguments.
    if (unless && words.some((word) => word === undefined || unless.test(word))) return undefined;
    return words.slice(0, pattern.length).join(' ');
  }
  return undefined;
}

function matches(expected: string, word: string | undefined): boolean {
  return expected === '*' ? /^\w[\w:./-]*$/.test(word ?? '') : word === expected;
}
