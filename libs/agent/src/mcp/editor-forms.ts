// Translates the forms that other editors give a server's entry to those of `.mcp.json`, and finds unsupported keys.
import { isObject } from './json-file.ts';

/** The top-level keys that hold servers: the usual one, then VS Code's, Zed's and OpenCode's. */
export const SECTIONS = ['mcpServers', 'servers', 'context_servers', 'mcp'];

const ALIASES = new Map([
  ['serverUrl', 'url'],
  ['httpUrl', 'url'],
  ['environment', 'env'],
  ['transportType', 'type'],
  ['transport', 'type'],
  ['http_headers', 'headers'],
  ['env_file', 'envFile'],
  ['enabledTools', 'includeTools'],
  ['enabled_tools', 'includeTools'],
  ['tools', 'includeTools'],
  ['disabledTools', 'excludeTools'],
  ['disabled_tools', 'excludeTools'],
]);
const COMMON_KEYS = ['type', 'disabled', 'enabled', 'description', 'includeTools', 'excludeTools'];
const STDIO_KEYS = ['command', 'args', 'env', 'cwd', 'envFile'];
const HTTP_KEYS = ['url', 'headers', 'oauth'];
const APPROVAL_KEYS = ['autoApprove', 'alwaysAllow', 'trust'];
/** Without these a server would run with other settings than its entry asks for. */
const ESSENTIAL_KEYS = ['headersHelper'];
const MAX_DEFAULTS_LENGTH = 2 ** 20;
const TOP_LEVEL_KEYS = [...SECTIONS, 'inputs', '$schema'];
/** Variables as Gemini CLI, GitHub Actions and others write them, which may also be meant as plain text. */
const UNFILLED_VARIABLE = /(?<=^|\s)\$[A-Z_][A-Z\d_]*$|\$\{\{[^{}]*\}\}|\$\{\w+\.[\w.]+\}|^%[A-Z_]+%/;

type Entry = Readonly<Record<string, unknown>>;

export function normalizeEntry(written: Entry, replaceInputs: (text: string) => string): Entry {
  const entry: Record<string, unknown> = {};
  const filled = JSON.parse(JSON.stringify(written), (_, value) =>
    typeof value === 'string' ? replaceInputs(value) : (value ?? undefined),
  );
  for (const [key, value] of Object.entries(filled)) {
    const alias = ALIASES.get(key);
    // Some editors use these two keys for other things.
    const isOther = key === 'tools' ? !isStringList(value) : key === 'transport' && typeof value !== 'string';
    if ((alias ?? key) === 'excludeTools') entry.excludeTools = [entry.excludeTools ?? [], value].flat();
    else if (key !== '__proto__')
      entry[alias && !isOther && !(alias in filled || alias in entry) ? alias : key] = value;
  }
  const { command, args = [] } = entry;
  if (Array.isArray(command)) return { ...entry, command: command[0], args: command.slice(1).concat(args) };
  if (!isObject(command)) return entry;
  const { path, ...rest } = command;
  return { ...entry, ...rest, command: path };
}

const isStringList = (value: unknown): boolean =>
  Array.isArray(value) && value.every((each) => typeof each === 'string');

/**
 * `inputs` is a file's list of values that VS Code would ask for. `${input:api-key}` becomes `${MCP_INPUT_API_KEY}`.
 * Without the prefix, an input called `path` would get PATH.
 */
export function createInputReplacer(inputs: unknown): (text: string) => string {
  const defaults = new Map((Array.isArray(inputs) ? inputs : []).map((input) => [input?.id, input?.default]));
  let room = MAX_DEFAULTS_LENGTH;
  return (text) =>
    text.replace(/\$\{input:([^{}]+)\}/g, (_, id: string) => {
      const fallback: unknown = defaults.get(id);
      const name = `MCP_INPUT_${id.toUpperCase().replace(/\W/g, '_')}`;
      room -= typeof fallback === 'string' ? fallback.length : 0;
      if (room < 0) throw new Error('the defaults of its inputs come to over 1 MiB where they are used');
      return typeof fallback === 'string' && !fallback.includes('}') ? `\${${name}:-${fallback}}` : `\${${name}}`;
    });
}

/** Says, for each top-level key that has no effect, why. */
export function describeIgnoredSections(file: Entry): string[] {
  return Object.entries(file)
    .filter(([key]) => !TOP_LEVEL_KEYS.includes(key))
    .map(([key, value]) => {
      const isServer = isObject(value) && ('command' in value || 'url' in value);
      return `"${key}" is ignored, as ${isServer ? 'a server belongs under "mcpServers"' : 'it is not supported'}`;
    });
}

/** Names the variables and headers that seem to hold a variable in a form that is not filled in. */
export function describeUnfilledVariables({ env, headers }: Entry): string[] {
  return [env, headers]
    .flatMap((values) => Object.entries(isObject(values) ? values : {}))
    .filter(([, value]) => typeof value === 'string' && UNFILLED_VARIABLE.test(value))
    .map(([name]) => `the value of ${name} is passed as it is, as only the form \${NAME} is filled in`);
}

export const isDisabled = (entry: Entry): boolean => entry.disabled === true || entry.enabled === false;

/** An unsupported key that the server must not start without. */
export const findEssentialKey = (entry: Entry): string | undefined => ESSENTIAL_KEYS.find((key) => isSet(entry[key]));

/** Says, for each key that has no effect, why. */
export function describeIgnoredKeys(entry: Entry): string[] {
  const known = [...COMMON_KEYS, ...('url' in entry ? HTTP_KEYS : STDIO_KEYS)];
  return Object.keys(entry)
    .filter((key) => !known.includes(key) && isSet(entry[key]))
    .map(
      (key) =>
        `"${key}" is ignored, as ${APPROVAL_KEYS.includes(key) ? 'only the policy allows calls' : 'it is not supported'}`,
    );
}

const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));
