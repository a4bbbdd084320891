// Fills a skill's or a command's template with its arguments, and picks out the shell commands in it.
import type { SavedPrompt } from './saved-prompt.ts';
import { insertValues, type ShellValue } from './shell-quoting.ts';

export type TemplatePart = { readonly text: string } | { readonly command: string };

export interface TemplateValues {
  /** What followed the name, as it was typed. */
  readonly argument: string;
  readonly workspace: string;
  readonly conversation: string;
}

type Template = Pick<SavedPrompt, 'template' | 'argumentNames' | 'dialect' | 'folder' | 'project'>;

/** A block fenced with "```!", or "!`command`" at the start of a word. */
const SHELL = /^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```[ \t]*$|(?<=^|\s)!`([^`\n]+)`/;
/** A comment that starts a line, or a code span that shows the syntax of a command. */
const NOT_RUN = /^ {0,3}<!--[\s\S]*?(?:-->|(?![\s\S]))|`` !`[^`\n]+` ``/;
const SHELL_OR_NOT_RUN = new RegExp(`${NOT_RUN.source}|${SHELL.source}`, 'gm');
const PLACEHOLDER = /\$(?:\$|ARGUMENTS\[\d+\]|\{\w+\}|\d+(?![\w]|[.,]\d)|[A-Za-z]\w*)/g;
/** A backslash before the placeholder of an argument keeps it as it is. */
const ESCAPED = /\\\$(?:\d|\{?ARGUMENTS)/;
const PLACEHOLDER_OR_ESCAPED = new RegExp(`${ESCAPED.source}|${PLACEHOLDER.source}`, 'g');
/** `awk` with its options, and then its program, in which `$1` is a field. */
const AWK = /(\b[gmn]?awk(?: +-[Fv] ?(?:'[^'\n]*'|[^\s'])+){0,9} +)('[^']{1,2000}')/g;
const WORD = /(?:"[^"]*"|(?<=^|[\s=])'[^']*'(?=\s|$)|\S)+/g;

/** The commands are found before the arguments go in, so an argument can neither add a command nor change one. */
export function fillTemplate(prompt: Template, values: TemplateValues): TemplatePart[] {
  const { dialect } = prompt;
  const template = dialect === 'claude' ? escapeAwkFields(prompt.template) : prompt.template;
  const placeholders = new Placeholders({ ...prompt, template }, values);
  const parts: TemplatePart[] = [];
  let end = 0;
  for (const { 0: all, 1: block, 2: inline, index } of dialect === 'claude'
    ? template.matchAll(SHELL_OR_NOT_RUN)
    : []) {
    const command = block ?? inline;
    if (command === undefined) continue;
    parts.push({ text: placeholders.fillText(template.slice(end, index)) });
    parts.push({ command: placeholders.fillCommand(command) });
    end = index + all.length;
  }
  parts.push({ text: placeholders.fillText(template.slice(end)) });
  if (values.argument && !placeholders.usedArgument) parts.push({ text: `\n\nArguments: ${values.argument}` });
  return parts;
}

/** The names of a Codex prompt's `$NAME` placeholders that the argument gives no `NAME=value` for. */
export function findMissingArguments({ template, dialect }: Template, argument: string): string[] {
  if (dialect !== 'codex') return [];
  const names = (template.match(PLACEHOLDER) ?? []).filter((each) => /^\$[A-Z][A-Z\d_]*$/.test(each));
  const words = splitWords(argument);
  return [...new Set(names.map((name) => name.slice(1)))].filter(
    (name) => name !== 'ARGUMENTS' && !words.some((word) => word.startsWith(`${name}=`)),
  );
}

const escapeAwkFields = (template: string): string =>
  template.replace(AWK, (_, start: string, program: string) => start + program.replace(/(?<!\\)\$(?=\d)/g, '\\$&'));

class Placeholders {
  usedArgument = false;
  readonly #typed: string;
  readonly #words: readonly string[];
  readonly #isCodex: boolean;
  readonly #arguments = new Map<string, string>();
  readonly #others: ReadonlyMap<string, string>;

  constructor({ template, argumentNames, dialect, folder, project }: Template, values: TemplateValues) {
    this.#typed = values.argument;
    this.#words = splitWords(values.argument);
    this.#isCodex = dialect === 'codex';
    // Claude Code counts from $0 now, and used to count from $1, as Codex does. A template shows which it means.
    const first = !this.#isCodex && /(?<!\\)\$(?:0(?!\w|[.,]\d)|ARGUMENTS\[)/.test(template) ? 0 : 1;
    for (const [index, word] of this.#words.entries()) {
      this.#arguments.set(`$${index + first}`, word).set(`$ARGUMENTS[${index}]`, word);
      const [, name, value = ''] = /^([A-Z][A-Z\d_]*)=(.*)$/s.exec(word) ?? [];
      if (name && this.#isCodex) this.#arguments.set(`$${name}`, value);
    }
    for (const [index, name] of argumentNames.entries()) this.#arguments.set(`$${name}`, this.#words[index] ?? '');
    const variables = { SKILL_DIR: folder, PROJECT_DIR: project ?? values.workspace, SESSION_ID: values.conversation };
    this.#others = new Map(Object.entries(variables).map(([name, value]) => [`\${CLAUDE_${name}}`, value]));
  }

  fillText(text: string): string {
    const pattern = this.#isCodex ? PLACEHOLDER : PLACEHOLDER_OR_ESCAPED;
    return text.replace(pattern, (name) => (ESCAPED.test(name) ? name.slice(1) : (this.#find(name) ?? name)));
  }

  fillCommand(command: string): string {
    const values = new Map<number, ShellValue>();
    for (const { 0: name, index } of command.matchAll(PLACEHOLDER_OR_ESCAPED)) {
      if (ESCAPED.test(name))
        values.set(index, { length: name.length, text: name.slice(1), words: [], isEscaped: true });
      const text = this.#find(name);
      if (text !== undefined)
        values.set(index, { length: name.length, text, words: isWholeArgument(name) ? this.#words : [text] });
    }
    return insertValues(command, values);
  }

  /** Undefined leaves the placeholder as it is, since `$5` may be a price and `$HOME` the shell's. */
  #find(name: string): string | undefined {
    const argument = isWholeArgument(name) ? this.#typed : this.#arguments.get(name);
    this.usedArgument ||= argument !== undefined;
    if (argument !== undefined || !this.#isCodex) return argument ?? this.#others.get(name);
    return name === '$$' ? '$' : /^\$[1-9]$/.test(name) ? '' : undefined;
  }
}

const isWholeArgument = (name: string): boolean => /^\$(ARGUMENTS|\{ARGUMENTS\})$/.test(name);

/** Splits as a shell does, except that an apostrophe inside a word is only an apostrophe. */
export function splitWords(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|(?<=^|=)'([^']*)'$/g, '$1$2'));
}
