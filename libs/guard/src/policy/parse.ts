// From YAML to one policy document, or to what is wrong with it, line by line.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { Remark } from '../policies.ts';
import { documentSchema, type PolicyDocument } from './schema.ts';

const MAX_ERRORS = 50;

type KeyPath = readonly PropertyKey[];

export interface Parsed {
  /** Undefined if there are errors. */
  readonly document: PolicyDocument | undefined;
  readonly errors: readonly Remark[];
  /** A remark on the line of this key. */
  at(keys: KeyPath, text: string): Remark;
}

const PLAINER: Readonly<Record<string, string>> = {
  MULTIPLE_DOCS: 'a policy is one YAML document; remove the second `---`',
  TAB_AS_INDENT: 'YAML is indented with spaces, not tabs',
  BAD_DQ_ESCAPE: "a backslash in double quotes is an escape; put the pattern in 'single quotes'",
};
const NO_ALIASES = 'HushSpec has no anchors or aliases; put text that starts with * or & in quotes';

/** YAML counts a lone CR as a line end, and the library does not. */
const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

/** The library's own check for repeated keys is quadratic. */
export const parseYaml = (text: string, lineCounter?: LineCounter): Document =>
  parseDocument(withLineFeeds(text), {
    lineCounter,
    schema: 'core',
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: 'error',
  });

export function parsePolicy(path: string, text: string): Parsed {
  const lines = new LineCounter();
  const yaml = parseYaml(text, lines);
  const remark = (offset: number, text: string): Remark => ({ path, line: lines.linePos(offset).line || 1, text });
  const at = (keys: KeyPath, text: string): Remark => remark(offsetOf(yaml, keys), text);
  const failed = (errors: Remark[]): Parsed => ({
    document: undefined,
    errors: withHiddenCauses(errors.sort((a, b) => a.line - b.line).slice(0, MAX_ERRORS), text),
    at,
  });

  // What follows a syntax error is mostly its echo.
  const [syntax] = [...yaml.errors, ...yaml.warnings];
  if (syntax) {
    const cause = withLineFeeds(text)[syntax.pos[0]] === '*' ? NO_ALIASES : PLAINER[syntax.code];
    return failed([remark(syntax.pos[0], cause ?? `this is not YAML (${syntax.message})`)]);
  }
  const outside = outsideProfile(yaml).map(([offset, text]) => remark(offset, text));
  if (outside.length > 0) return failed(outside);
  const { data, error } = documentSchema.safeParse(yaml.toJS() ?? {});
  if (data) return { document: data, errors: [], at };
  const faults = error.issues.flatMap((issue) => {
    const all = issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
    return all.map((keys) => ({ keys, message: issue.message }));
  });
  return failed(faults.slice(0, MAX_ERRORS).map(({ keys, message }) => at(keys, `${nameOf(keys)} ${message}`)));
}

/** Text that is pasted from a page may have no-break spaces, which look right and which YAML takes for letters. */
function withHiddenCauses(errors: readonly Remark[], source: string): Remark[] {
  const lines = withLineFeeds(source).split('\n');
  const text = 'this line has a no-break space; type a plain one in its place';
  return errors.map((error) => (lines[error.line - 1]?.includes('\u00a0') ? { ...error, text } : error));
}

const nameOf = (keys: KeyPath): string =>
  keys.map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${String(key)}`)).join('') ||
  'a policy';

function outsideProfile(yaml: Document): [offset: number, text: string][] {
  const found: [number, string][] = [];
  visit(yaml, (_, node) => {
    if (isNode(node) && (isAlias(node) || node.anchor)) found.push([node.range?.[0] ?? 0, NO_ALIASES]);
    if (!isMap(node)) return;
    const keys = new Set<unknown>();
    for (const { key } of node.items) {
      if (!isScalar(key)) continue;
      if (keys.has(key.value)) found.push([key.range?.[0] ?? 0, `${key.value} is there twice; join the two`]);
      keys.add(key.value);
    }
  });
  return found;
}

/** Of the key, or of its nearest parent if it is missing. */
function offsetOf(yaml: Document, keys: KeyPath): number {
  let [node, offset]: [unknown, number] = [yaml.contents, 0];
  for (const key of keys) {
    const pair = isMap(node) ? node.items.find((each) => String(each.key) === key) : undefined;
    const marker = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(marker)) break;
    [node, offset] = [pair ? pair.value : marker, marker.range?.[0] ?? offset];
  }
  return offset;
}
