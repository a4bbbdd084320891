// An agent's tool call in belay's terms: what to show, and what the guard should judge.
import { isAbsolute, relative, sep } from 'node:path';
import type { ContentBlock, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { ToolCall } from '@belay/agent';
import { contains } from '@belay/workspace';
import { diffTexts } from '@belay/workspace/diff';
import * as z from 'zod/mini';

export type Described = Omit<ToolCall, 'id'> & { readonly summary?: string };

/** Codex names the shell as well. With it, "always" could only ever mean this exact command. */
const WRAPPED = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z)?sh -l?c '([^']+)'$/;

const optionalText = z.catch(z.optional(z.string()), undefined);
const commandSchema = z.object({
  command: z.union([z.string(), z.array(z.string())]),
  cwd: optionalText,
  workdir: optionalText,
});

/** One for each file that it touches, since the guard judges a path at a time. They take belay's own tools' names. */
export function describe(call: ToolCallUpdate, workspace: string): Described[] {
  const { kind, name, rawInput } = call;
  const title = call.title ?? name ?? 'tool';
  const args = rawInput ?? { title };
  // Not `resolve`, which would cancel a `..` against a name that is itself a link.
  const absolute = (path: string): string => (isAbsolute(path) ? path : workspace + sep + path);
  const shown = (path: string): string => (contains(workspace, path) && relative(workspace, path)) || path;
  const paths = [...new Set(call.locations?.map(({ path }) => absolute(path)))];

  if (kind === 'execute') {
    const command = commandIn(rawInput, workspace) ?? title;
    return [{ tool: 'bash', subject: command, args, action: { kind: 'run', command } }];
  }
  const changes = (call.content ?? []).flatMap((content) => {
    if (content.type !== 'diff') return [];
    const path = absolute(content.path);
    const tool = content.oldText ? 'edit' : 'write';
    return { tool, path, ...diffTexts(content.oldText ?? '', content.newText) };
  });
  const changing = changes.length > 0 || kind === 'edit' || kind === 'delete' || kind === 'move';
  const undiffed = changing ? paths.filter((path) => !changes.some((change) => change.path === path)) : [];
  const writes = [
    ...changes,
    ...undiffed.map((path) => ({ tool: kind ?? 'edit', path, diff: '', summary: undefined })),
  ];
  if (writes.length > 0) {
    return writes.map(({ tool, path, diff, summary }) => {
      return { tool, subject: shown(path), summary, args: rawInput, action: { kind: 'write', path, diff } };
    });
  }
  if (kind === 'read' && paths.length > 0) {
    return paths.map((path) => ({ tool: 'read', subject: shown(path), args, action: { kind: 'read', path } }));
  }
  if (kind === 'switch_mode') {
    return [{ tool: 'mode', subject: textIn(call) || title, args, ask: { title }, action: { kind: 'none' } }];
  }
  // "Always" grants a tool by this name, so a whole kind would be too wide.
  const tool = name ?? title;
  const seen = { input: rawInput ?? textIn(call), ...(paths.length > 0 && { paths }), title };
  return [
    { tool, subject: name ? title : '', args, action: { kind: 'external', name: `${kind} ${tool}`, args: seen } },
  ];
}

export const textIn = ({ content }: ToolCallUpdate): string =>
  (content ?? []).flatMap((each) => (each.type === 'content' ? textOf(each.content) : [])).join('\n');

export function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return block.uri;
  if (block.type === 'resource') return 'text' in block.resource ? block.resource.text : block.resource.uri;
  return `(${block.type})`;
}

function commandIn(input: unknown, workspace: string): string | undefined {
  const { command, cwd, workdir: folder = cwd } = commandSchema.safeParse(input).data ?? {};
  const line = (Array.isArray(command) ? command.map(quoted).join(' ') : command)?.replace(WRAPPED, '$1');
  return line && folder && folder !== workspace ? `cd ${quoted(folder)} && ${line}` : line;
}

/** A word with `=` is quoted too, or at the start of a command it would pass for an assignment. */
const quoted = (word: string): string => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
