// Analyzes a shell command without running it, following `cd` and simple variable assignments.
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { expand, type Shell } from './expand.ts';
import { seeProgram } from './programs.ts';
import type { Sight } from './sight.ts';

/** How deeply commands may be nested in strings, as with `bash -c`. */
const MAX_DEPTH = 8;
const SUBSHELLS: readonly SyntaxNode['type'][] = ['Subshell', 'CommandExpansion', 'ProcessSubstitution'];

export function seeCommand(sight: Sight, source: string, folder: string, depth = 0): void {
  if (depth > MAX_DEPTH) sight.afford(Infinity);
  sight.commands.add(source);
  const shell: Shell = { folder, variables: new Map([['HOME', sight.place.userHome]]) };
  /** The folders that `cd -` and `popd` return to. */
  let previous = folder;
  const pushed: string[] = [];
  const nested = (inner: string): void => seeCommand(sight, inner, shell.folder, depth + 1);
  const mention = (word: string): void => sight.addPath(word, shell.folder, 'mention');

  const visit = (node: SyntaxNode): void => {
    if (sight.tooLarge) return;
    const before = shell.folder;
    forEachChild(node, visit);
    if (SUBSHELLS.includes(node.type)) shell.folder = before;
    switch (node.type) {
      case 'Script':
        // After a syntax error, the parser may have dropped words that bash would use.
        if (node.errors?.length) for (const word of source.split(/[\s'"`;|&<>()]+/)) mention(word);
        break;
      case 'Assignment':
        if (node.value.type === 'Word') shell.variables.set(node.name, expand(node.value, shell, sight)[0] ?? '');
        break;
      case 'For':
        for (const word of node.wordlist ?? []) expand(word, shell, sight).forEach(mention);
        break;
      case 'Redirect':
        if (!node.target || (node.operator.endsWith('&') && /^(\d+|-)$/.test(node.target.value))) break;
        for (const path of expand(node.target, shell, sight)) {
          sight.addPath(path, shell.folder, node.operator === '<' ? 'read' : 'write');
        }
        break;
      case 'Command': {
        const words = [node.name ?? [], node.args].flat().flatMap((word) => {
          return word.type === 'Word' ? expand(word, shell, sight) : [word.text];
        });
        sight.commands.add(words.join(' '));
        const inputs = node.redirects.flatMap((each) => {
          if (each.type === 'HereDoc') return each.body.text;
          return each.type === 'HereString' && each.target ? expand(each.target, shell, sight) : [];
        });
        seeProgram(sight, { words, inputs, folder: shell.folder }, nested);
        const [name = '', ...args] = words;
        if (!/^(cd|pushd|popd)$/.test(name)) break;
        if (name === 'pushd') pushed.push(shell.folder);
        const back = name === 'popd' ? (pushed.pop() ?? '.') : args.includes('-') ? previous : undefined;
        previous = shell.folder;
        shell.folder = sight.absolute(back ?? args.find((word) => !word.startsWith('-')) ?? '~', shell.folder);
      }
    }
  };
  try {
    visit(parse(source));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    sight.afford(Infinity);
  }
}
