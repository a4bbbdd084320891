// Takes a shell command apart into the simple commands that it would run, or declines to.
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode, type WordPart } from 'unbash';

/** A command's name and arguments. A word is undefined when only the running shell can know it. */
export type Words = readonly (string | undefined)[];

/** Syntax that does nothing but join, quote or expand what is in it. */
const INERT: ReadonlySet<SyntaxNode['type']> = new Set([
  'Statement',
  'AndOr',
  'Pipeline',
  'Subshell',
  'BraceGroup',
  'CompoundList',
  'Command',
  'FileDescriptor',
  'Word',
  'Literal',
  'SingleQuoted',
  'DoubleQuoted',
  'Glob',
  'BraceExpansion',
  'SimpleExpansion',
] as const);

/**
 * Every simple command in `source`, chained, piped or substituted. Undefined if it does anything besides running
 * them, such as assigning, redirecting to a file, looping or defining a function, or if it does not parse.
 */
export function simpleCommands(source: string): Words[] | undefined {
  // The parser and bash disagree about some continued lines, and a control character can hide part of a command.
  if (/\\\n|[^\P{Cc}\t\n]/u.test(source)) return undefined;
  const commands: Words[] = [];
  let understood = true;
  const visit = (node: SyntaxNode): void => {
    understood &&= isInert(node);
    if (!understood) return;
    if (node.type === 'Command') commands.push(wordsOf(node));
    forEachChild(node, visit);
  };
  visit(parse(source));
  return understood ? commands : undefined;
}

function isInert(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Script':
      return !node.errors?.length;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return node.script !== undefined;
    case 'ParameterExpansion':
      return /^\$\{\w+\}$/.test(node.text);
    case 'Redirect':
      return touchesNoFile(node);
    default:
      return INERT.has(node.type);
  }
}

function touchesNoFile({ operator, target }: Redirect): boolean {
  return target?.text === '/dev/null' || (operator === '>&' && /^[12]$/.test(target?.text ?? ''));
}

function wordsOf({ name, args }: Command): Words {
  return [name, ...args].map((word) =>
    word?.type === 'Word' && (word.parts ?? []).every(isFixed) ? word.value : undefined,
  );
}

function isFixed(part: WordPart): boolean {
  return part.type === 'DoubleQuoted'
    ? part.parts.every(isFixed)
    : part.type === 'Literal' || part.type === 'SingleQuoted';
}
