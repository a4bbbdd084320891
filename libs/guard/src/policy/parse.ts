// Parses YAML into one policy document, or into errors with line numbers.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { Diagnostic } from './policy.ts';
import { documentSchema, type PolicyDocument } from './schema.ts';

const MAX_ERRORS = 50;

type KeyPath = readonly PropertyKey[];

export interface ParsedPolicyFile {
  /** Undefined if there are errors. */
  readonly document: PolicyDocument | undefined;
  readonly errors: readonly Diagnostic[];
  /** Creates a diagnostic on the line of the given key. */
  diagnosticAt(keys: KeyPath, text: string): Diagnostic;
}

export type ValidPolicyFile = ParsedPolicyFile & { readonly document: PolicyDocument };

const SYNTAX_MESSAGES: Readonly<Record<string, string>> = {
  MULTIPLE_DOCS: 'a policy is one YAML document; remove the second `---`',
  TAB_AS_INDENT: 'YAML is indented with spaces, not tabs',
  BAD_DQ_ESCAPE: "a backslash in double quotes is an escape; put the pattern in 'single quotes'",
};
const NO_ALIASES = 'HushSpec has no anchors or aliases; put text that starts with * or & in quotes';

/** YAML treats a lone CR as a line ending, but the library does not. */
const normalizeNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');

/** `uniqueKeys` is off because the library's check for duplicate keys takes quadratic time. */
export const parseYaml = (text: string, lineCounter?: LineCounter): Document =>
  parseDocument(normalizeNewlines(text), {
    lineCounter,
    schema: 'core',
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: 'error',
  });

export function parsePolicy(path: string, text: string): ParsedPolicyFile {
  const lines = new LineCounter();
  const yaml = parseYaml(text, lines);
  const diagnostic = (offset: number, text: string): Diagnostic => ({
    path,
    line: lines.linePos(offset).line || 1,
    text,
  });
  const at = (keys: KeyPath, text: string): Diagnostic => diagnostic(findOffset(yaml, keys), text);
  const failed = (errors: Diagnostic[]): ParsedPolicyFile => ({
    document: undefined,
    errors: explainNoBreakSpaces(errors.sort((a, b) => a.line - b.line).slice(0, MAX_ERRORS), text),
    diagnosticAt: at,
  });

  // Report only the first syntax error, because the later ones are mostly caused by it.
  const [syntax] = [...yaml.errors, ...yaml.warnings];
  if (syntax) {
    const cause = normalizeNewlines(text)[syntax.pos[0]] === '*' ? NO_ALIASES : SYNTAX_MESSAGES[syntax.code];
    return failed([diagnostic(syntax.pos[0], cause ?? `this is not YAML (${syntax.message})`)]);
  }
  const unsupported = findUnsupportedYaml(yaml).map(([offset, text]) => diagnostic(offset, text));
  if (unsupported.length > 0) return failed(unsupported);
  const { data, error } = documentSchema.safeParse(yaml.toJS() ?? {});
  if (data) return { document: data, errors: [], diagnosticAt: at };
  const faults = error.issues.flatMap((issue) => {
    const all = issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
    return all.map((keys) => ({ keys, message: issue.message }));
  });
  return failed(faults.slice(0, MAX_ERRORS).map(({ keys, message }) => at(keys, `${formatKeyPath(keys)} ${message}`)));
}

/** Text pasted from a web page may contain no-break spaces. They look like spaces, but YAML treats them as letters. */
function explainNoBreakSpaces(errors: readonly Diagnostic[], source: string): Diagnostic[] {
  const lines = normalizeNewlines(source).split('\n');
  const text = 'this line has a no-break space; type a plain one in its place';
  return errors.map((error) => (lines[error.line - 1]?.includes('\u00a0') ? { ...error, text } : error));
}

const formatKeyPath = (keys: KeyPath): string =>
  keys.map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${String(key)}`)).join('') ||
  'a policy';

function findUnsupportedYaml(yaml: Document): [offset: number, text: string][] {
  const found: [number, string][] = [];
  visit(yaml, (_, node) => {
    if (isNode(node) && (isAlias(node) || node.anchor)) found.push([node.range?.[0] ?? 0, NO_ALIASES]);
    if (!isMap(node)) return;
    const keys = new Set<unknown>();
    for (const { key } of node.items) {
      if (!isScalar(key)) continue;
      if (keys.has(key.value)) found.push([key.range?.[0] ?? 0, `${key.value} appears twice; merge the two entries`]);
      keys.add(key.value);
    }
  });
  return found;
}

/** The offset of the key in the text or, if the key is missing, of its nearest parent. */
function findOffset(yaml: Document, keys: KeyPath): number {
  let [node, offset]: [unknown, number] = [yaml.contents, 0];
  for (const key of keys) {
    const pair = isMap(node) ? node.items.find((each) => String(each.key) === key) : undefined;
    const marker = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(marker)) break;
    [node, offset] = [pair ? pair.value : marker, marker.range?.[0] ?? offset];
  }
  return offset;
}
