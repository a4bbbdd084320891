// Loads highlight.js, and each grammar when a code fence first names it. Literal imports let a bundler split them.
import type { HLJSApi, LanguageFn } from 'highlight.js';

/** Each grammar's names and loader. The first name is the one by which other grammars refer to it. */
const LANGUAGES: readonly (readonly [string, () => Promise<{ default: LanguageFn }>])[] = [
  ['bash sh shell zsh console', () => import('highlight.js/lib/languages/bash')],
  ['c h', () => import('highlight.js/lib/languages/c')],
  ['cpp c++ cc hpp', () => import('highlight.js/lib/languages/cpp')],
  ['csharp cs c#', () => import('highlight.js/lib/languages/csharp')],
  ['css', () => import('highlight.js/lib/languages/css')],
  ['dart', () => import('highlight.js/lib/languages/dart')],
  ['diff patch', () => import('highlight.js/lib/languages/diff')],
  ['dockerfile docker', () => import('highlight.js/lib/languages/dockerfile')],
  ['elixir ex exs', () => import('highlight.js/lib/languages/elixir')],
  ['go golang', () => import('highlight.js/lib/languages/go')],
  ['graphql gql', () => import('highlight.js/lib/languages/graphql')],
  ['haskell hs', () => import('highlight.js/lib/languages/haskell')],
  ['ini toml', () => import('highlight.js/lib/languages/ini')],
  ['java', () => import('highlight.js/lib/languages/java')],
  ['javascript js jsx mjs cjs', () => import('highlight.js/lib/languages/javascript')],
  ['json jsonc jsonl json5', () => import('highlight.js/lib/languages/json')],
  ['kotlin kt', () => import('highlight.js/lib/languages/kotlin')],
  ['lua', () => import('highlight.js/lib/languages/lua')],
  ['makefile make', () => import('highlight.js/lib/languages/makefile')],
  ['markdown md', () => import('highlight.js/lib/languages/markdown')],
  ['nix', () => import('highlight.js/lib/languages/nix')],
  ['perl pl', () => import('highlight.js/lib/languages/perl')],
  ['php', () => import('highlight.js/lib/languages/php')],
  ['powershell ps1 pwsh', () => import('highlight.js/lib/languages/powershell')],
  ['protobuf proto', () => import('highlight.js/lib/languages/protobuf')],
  ['python py', () => import('highlight.js/lib/languages/python')],
  ['r', () => import('highlight.js/lib/languages/r')],
  ['ruby rb', () => import('highlight.js/lib/languages/ruby')],
  ['rust rs', () => import('highlight.js/lib/languages/rust')],
  ['scala', () => import('highlight.js/lib/languages/scala')],
  ['scss', () => import('highlight.js/lib/languages/scss')],
  ['sql', () => import('highlight.js/lib/languages/sql')],
  ['swift', () => import('highlight.js/lib/languages/swift')],
  ['typescript ts tsx mts', () => import('highlight.js/lib/languages/typescript')],
  ['xml html svg vue', () => import('highlight.js/lib/languages/xml')],
  ['yaml yml', () => import('highlight.js/lib/languages/yaml')],
];

export interface Grammar {
  /** The terminal holds lines back while this is set, because it cannot colour them once they are written. */
  loading: boolean;
  /** Converts code to highlight.js's HTML. */
  highlight?: (code: string) => string;
}

export class Grammars {
  readonly #loaded: () => void;
  readonly #known = new Map<string, Grammar>();
  #wanted: boolean;
  #core: Promise<HLJSApi> | undefined;

  constructor(wanted: boolean, loaded: () => void) {
    this.#wanted = wanted;
    this.#loaded = loaded;
  }

  get(language: string): Grammar {
    const [names, load] = LANGUAGES.find(([all]) => all.split(' ').includes(language.toLowerCase())) ?? [];
    if (!names || !load) return { loading: false };
    let grammar = this.#known.get(names);
    if (!grammar) {
      grammar = { loading: this.#wanted };
      this.#known.set(names, grammar);
      if (this.#wanted) void this.#load(grammar, names.replace(/ .*/, ''), load);
    }
    return grammar;
  }

  /** From now on, code whose grammar has not loaded is left uncoloured. */
  stopWaiting(): void {
    this.#wanted = false;
    for (const grammar of this.#known.values()) grammar.loading = false;
  }

  async #load(grammar: Grammar, language: string, load: () => Promise<{ default: LanguageFn }>): Promise<void> {
    try {
      this.#core ??= import('highlight.js/lib/core').then((core) => core.default.newInstance());
      const [core, definition] = await Promise.all([this.#core, load()]);
      core.registerLanguage(language, definition.default);
      grammar.highlight = (code) => core.highlight(code, { language, ignoreIllegals: true }).value;
    } catch {
      // An upgrade can delete chunks that a running window has not loaded yet. The code is then left uncoloured.
    }
    grammar.loading = false;
    this.#loaded();
  }
}
