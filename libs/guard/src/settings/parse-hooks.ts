// Reads the `hooks` key of a settings file: events, which have groups with a matcher, which have commands.
import {
  compileMatcher,
  DEFAULT_TIMEOUT_SECONDS,
  HOOK_EVENTS,
  type Hook,
  type HookEvent,
  quote,
} from '../hooks/hook.ts';
import type { JsonValue } from './json-value.ts';
import { parseRule } from './rule.ts';

const MAX_HOOKS = 100;
const PROMPT_TIMEOUT_SECONDS = 30;
const KEYS = ['type', 'command', 'args', 'timeout', 'if', 'async', 'shell'];
const SHAPE = 'must be a list such as [{"matcher": "Bash", "hooks": [{"type": "command", "command": "..."}]}]';

/** Where the hooks, and what is wrong with them, are collected. */
interface HookSink {
  readonly file: Pick<Hook, 'path' | 'project'> & { readonly place: { readonly scope: 'project' | 'user' } };
  readonly hooks: Hook[];
  fail(at: JsonValue, text: string): void;
  warn(at: JsonValue, kind: string, name: string, why: string): void;
  skip(kind: string, name: string, why: string): void;
}

export function parseHooks(events: JsonValue, sink: HookSink): void {
  if (events.type !== 'object') sink.warn(events, 'setting', 'hooks', 'it must be an object of events');
  for (const [name, groups] of events.entries) {
    const event = HOOK_EVENTS.find((each) => each.toLowerCase() === name.toLowerCase());
    if (!event) {
      sink.skip('hook', name, 'belay has no such event');
      continue;
    }
    if (groups.type !== 'array') sink.warn(groups, 'hook', name, `it ${SHAPE}`);
    for (const group of groups.items) {
      const lists = group.all('hooks').filter(({ type }) => type === 'array');
      if (lists.length === 0) sink.warn(group, 'hook', name, `it ${SHAPE}`);
      for (const handler of lists.flatMap(({ items }) => items)) addHook(event, group.get('matcher'), handler, sink);
    }
  }
  if (sink.hooks.length > MAX_HOOKS) sink.fail(events, `it has over ${MAX_HOOKS} hooks`);
}

function addHook(event: HookEvent, matcher: unknown, handler: JsonValue, sink: HookSink): void {
  if (sink.hooks.length > MAX_HOOKS) return;
  const nested = findNestedKey(handler);
  if (nested) {
    sink.warn(handler, 'hook', event, `its "${nested}" has an object or a list in place of a value`);
    return;
  }
  const type = String(handler.get('type') ?? 'command').toLowerCase();
  const hook = type === 'command' ? parseCommand(event, matcher ?? '', handler) : 'belay runs only command hooks';
  if (typeof hook === 'string') {
    const name = type === 'command' ? event : `${event} (${type})`;
    // A guard that does not run is worth a warning, even if the file is not at fault.
    if (type === 'command' || event === 'PreToolUse') sink.warn(handler, 'hook', name, hook);
    else sink.skip('hook', name, hook);
    return;
  }
  const { path, project, place } = sink.file;
  const number = sink.hooks.filter((other) => other.event === event).length + 1;
  const seconds = readTimeout(event, handler, sink);
  sink.hooks.push({ ...hook, seconds, number, path, project, origin: 'settings', isOwn: place.scope === 'user' });
  for (const key of handler.otherKeys(KEYS))
    sink.skip('setting', `${key} of a ${event} hook`, 'it has no effect in belay');
}

/** A mistake here is no reason to leave a guard out. */
function readTimeout(event: HookEvent, handler: JsonValue, sink: HookSink): number {
  const usual = event === 'UserPromptSubmit' ? PROMPT_TIMEOUT_SECONDS : DEFAULT_TIMEOUT_SECONDS;
  const seconds = Number(handler.get('timeout') ?? usual);
  if (seconds > 0) return seconds;
  sink.warn(handler, 'setting', `timeout of a ${event} hook`, `it must be a number of seconds, so ${usual} is used`);
  return usual;
}

function findNestedKey(handler: JsonValue): string | undefined {
  const isNested = ({ type }: JsonValue): boolean => type === 'object' || type === 'array';
  if (handler.all('args').at(-1)?.items.some(isNested)) return 'args';
  return ['type', 'timeout', 'if', 'shell'].find((key) => handler.all(key).slice(-1).some(isNested));
}

type ParsedHook = Omit<Hook, 'path' | 'project' | 'origin' | 'isOwn' | 'seconds'>;

function parseCommand(event: HookEvent, matcher: unknown, handler: JsonValue): ParsedHook | string {
  const [program, args, written, shell = 'bash'] = ['command', 'args', 'if', 'shell'].map((key) => handler.get(key));
  if (typeof program !== 'string' || !program.trim()) return 'it has no command';
  if (args !== undefined && !Array.isArray(args)) return 'its args must be a list';
  if (typeof matcher !== 'string' || !compileMatcher(matcher)) return 'its matcher is not a regular expression';
  if (String(shell).toLowerCase() !== 'bash') return 'belay runs hooks only with bash';
  if (written !== undefined && !event.includes('ToolUse')) return '"if" applies only to the hooks of a tool';
  const condition = written === undefined ? undefined : parseRule(String(written));
  if (typeof condition === 'string') return `its "if" is wrong: ${condition}`;
  const command = args ? [program, ...args].map((word) => quoteArgument(String(word))).join(' ') : program;
  if (command.includes('\0')) return 'its command has a NUL character';
  return { event, matcher, command, condition, isAdvisory: handler.get('async') === true };
}

/** With `args`, no shell reads the words, and only the project's folder is filled in. */
const quoteArgument = (word: string): string =>
  quote(word).replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => `'"$CLAUDE_PROJECT_DIR"'`);
