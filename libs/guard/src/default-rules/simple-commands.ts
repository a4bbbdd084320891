// Splits a shell command into the simple commands that it would run, if that can be done safely.
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode, type WordPart } from 'unbash';

/** A command's name and arguments. A word is undefined if its value is only known at run time. */
export type Words = readonly (string | undefined)[];

/** Syntax with no side effects, which only joins, quotes or expands its children. */
const HARMLESS_SYNTAX: ReadonlySet<SyntaxNode['type']> = new Set([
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
 * Returns every simple command in `source`, whether chained, piped or substituted. Returns undefined if `source` does
 * not parse, or does anything else, such as assigning, redirecting to a file, looping or defining a function.
 */
export function splitSimpleCommands(source: string): Words[] | undefined {
  // The parser and bash disagree about some line continuations, and a control character can hide part of a command.
  if (/\\\n|[^\P{Cc}\t\n]/u.test(source)) return undefined;
  const commands: Words[] = [];
  let understood = true;
  const visit = (node: SyntaxNode): void => {
    understood &&= isHarmless(node);
    if (!understood) return;
    if (node.type === 'Command') commands.push(toWords(node));
    forEachChild(node, visit);
  };
  visit(parse(source));
  return understood ? commands : undefined;
}

function isHarmless(node: SyntaxNode): boolean {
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
      return HARMLESS_SYNTAX.has(node.type);
  }
}

function touchesNoFile({ operator, target }: Redirect): boolean {
  return target?.text === '/dev/null' || (operator === '>&' && /^[12]$/.test(target?.text ?? ''));
}

function toWords({ name, args }: Command): Words {
  return [name, ...args].map((word) =>
    word?.type === 'Word' && (word.parts ?? []).every(isLiteral) ? word.value : undefined,
  );
}

function isLiteral(part: WordPart): boolean {
  return part.type === 'DoubleQuoted'
    ? part.parts.every(isLiteral)
    : part.type === 'Literal' || part.type === 'SingleQuoted';
}
