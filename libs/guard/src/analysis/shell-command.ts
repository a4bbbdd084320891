// Analyzes a shell command without running it, following `cd` and simple variable assignments.
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import type { CallAnalysis } from './call-analysis.ts';
import { expandWord, type ShellState } from './expand-word.ts';
import { analyzeProgram } from './known-programs.ts';

/** How deeply commands may be nested in strings, as with `bash -c`. */
const MAX_DEPTH = 8;
const SUBSHELLS: readonly SyntaxNode['type'][] = ['Subshell', 'CommandExpansion', 'ProcessSubstitution'];

export function analyzeCommand(analysis: CallAnalysis, source: string, folder: string, depth = 0): void {
  if (depth > MAX_DEPTH) analysis.countWork(Infinity);
  analysis.commands.add(source);
  const shell: ShellState = { folder, variables: new Map([['HOME', analysis.roots.userHome]]) };
  // The folders that `cd -` and `popd` return to.
  let previous = folder;
  const pushed: string[] = [];
  const analyzeNested = (inner: string): void => analyzeCommand(analysis, inner, shell.folder, depth + 1);
  const mention = (word: string): void => analysis.addPath(word, shell.folder, 'mention');

  const visit = (node: SyntaxNode): void => {
    if (analysis.tooLarge) return;
    const before = shell.folder;
    forEachChild(node, visit);
    if (SUBSHELLS.includes(node.type)) shell.folder = before;
    switch (node.type) {
      case 'Script':
        // After a syntax error, the parser may have dropped words that bash would use.
        if (node.errors?.length) for (const word of source.split(/[\s'"`;|&<>()]+/)) mention(word);
        break;
      case 'Assignment':
        if (node.value.type === 'Word')
          shell.variables.set(node.name, expandWord(node.value, shell, analysis)[0] ?? '');
        break;
      case 'For':
        for (const word of node.wordlist ?? []) expandWord(word, shell, analysis).forEach(mention);
        break;
      case 'Redirect':
        if (!node.target || (node.operator.endsWith('&') && /^(\d+|-)$/.test(node.target.value))) break;
        for (const path of expandWord(node.target, shell, analysis)) {
          analysis.addPath(path, shell.folder, node.operator === '<' ? 'read' : 'write');
        }
        break;
      case 'Command': {
        const words = [node.name ?? [], node.args].flat().flatMap((word) => {
          return word.type === 'Word' ? expandWord(word, shell, analysis) : [word.text];
        });
        analysis.commands.add(words.join(' '));
        const inputs = node.redirects.flatMap((each) => {
          if (each.type === 'HereDoc') return each.body.text;
          return each.type === 'HereString' && each.target ? expandWord(each.target, shell, analysis) : [];
        });
        analyzeProgram(analysis, { words, inputs, folder: shell.folder }, analyzeNested);
        const [name = '', ...args] = words;
        if (!/^(cd|pushd|popd)$/.test(name)) break;
        if (name === 'pushd') pushed.push(shell.folder);
        const back = name === 'popd' ? (pushed.pop() ?? '.') : args.includes('-') ? previous : undefined;
        previous = shell.folder;
        shell.folder = analysis.makeAbsolute(back ?? args.find((word) => !word.startsWith('-')) ?? '~', shell.folder);
      }
    }
  };
  try {
    visit(parse(source));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    analysis.countWork(Infinity);
  }
}
