// The definition of one MCP server, in the format of `.mcp.json`.

import { homedir } from 'node:os';
import { basename, resolve, sep } from 'node:path';
import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import * as z from 'zod';
import { describeEnvFile, type EnvFile, loadEnvFile } from './env-file.ts';

const Text = z.union([z.string(), z.number(), z.boolean()], 'expected a string').transform(String);
const StringMap = z.record(z.string(), Text).default({});
const toolFilter = { includeTools: z.array(z.string()).optional(), excludeTools: z.array(z.string()).optional() };
const HTTP_TYPES = /^(sse|https?|remote|url|streamable([-_]?http)?)$/i;

const StdioDefinition = z.object({
  command: z.string().min(1),
  args: z.array(Text).default([]),
  env: StringMap,
  cwd: z.string().optional(),
  envFile: z.string().min(1).optional(),
  ...toolFilter,
});
const HttpDefinition = z.object({
  type: z.string().regex(HTTP_TYPES, 'only http and sse are supported with a URL').toLowerCase().optional(),
  url: z.string().min(1),
  headers: StringMap,
  ...toolFilter,
});

type StdioDefinition = Omit<z.infer<typeof StdioDefinition>, 'envFile'> & { readonly envFile?: EnvFile };
type HttpDefinition = z.infer<typeof HttpDefinition>;
export type ServerDefinition = StdioDefinition | HttpDefinition;

/** Returns the definition, or a message saying what is wrong with it. */
export function parseDefinition(entry: unknown, workspace: string): ServerDefinition | string {
  const parsed = (Object.hasOwn(Object(entry), 'url') ? HttpDefinition : StdioDefinition).safeParse(entry);
  if (!parsed.success)
    return parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'its entry'}: ${message}`).join('; ');
  if ('url' in parsed.data) return parsed.data;
  const { envFile, ...definition } = parsed.data;
  if (!envFile) return definition;
  try {
    const path = expandText(withHome(envFile), { HOME: homedir() }, workspace);
    return { ...definition, envFile: describeEnvFile(resolve(workspace, path)) };
  } catch (error) {
    return messageOf(error);
  }
}

const withHome = (path: string): string => path.replace(/^~(?=\/|$)/, `\${userHome}`);

/** Fills in `${NAME}`, `${NAME:-default}` and editors' variables. Throws for one that is not set or not supported. */
export function expandVariables(
  definition: ServerDefinition,
  environment: Environment,
  workspace: string,
): ServerDefinition {
  const fill = <T>(written: T): T =>
    JSON.parse(JSON.stringify(written), (_, value) =>
      typeof value === 'string' ? expandText(value, environment, workspace) : value,
    );
  if ('url' in definition) return fill(definition);
  const { envFile, command, cwd, ...rest } = definition;
  const filled = fill({ ...rest, command: withHome(command), cwd: cwd && withHome(cwd) });
  const fromFile = envFile && (loadEnvFile(envFile) as Record<string, string>);
  return { ...filled, env: { ...fromFile, ...filled.env } };
}

function expandText(written: string, environment: Environment, workspace: string): string {
  const known: Environment = {
    CLAUDE_PROJECT_DIR: workspace,
    ...environment,
    workspaceFolder: workspace,
    workspaceRoot: workspace,
    workspaceFolderBasename: basename(workspace),
    userHome: environment.HOME ?? homedir(),
    pathSeparator: sep,
  };
  const text = written.replaceAll(`\${/}`, sep);
  // Past the last brace, each start of a variable would search the rest of the text in vain.
  const end = text.lastIndexOf('}') + 1;
  const filled = text
    .slice(0, end)
    .replace(
      /(?:\$\{(?:env:(?!-))?|\{env:)(\w+)(?::-([^}]*))?\}|\$\{(?:input|config|command):[^}]*\}|\{file:[^\s{}]+\}/g,
      (form, name: string | undefined, fallback: string | undefined) => {
        if (!name) throw new Error(`${form} is not supported: use an environment variable`);
        const value = known[name] || (fallback ?? known[name]);
        if (value === undefined) throw new Error(`${name} is not in the environment that tools get`);
        return value;
      },
    );
  return filled + text.slice(end);
}

/** The server's command line, quoted for a shell, or its URL. */
export function targetOf(definition: ServerDefinition): string {
  return 'url' in definition ? definition.url : [definition.command, ...definition.args].map(quoted).join(' ');
}

/** Everything that approving the server covers. A variable such as NODE_OPTIONS matters as much as the command. */
export function formatDefinition(definition: ServerDefinition): string {
  const target = targetOf(definition);
  const folder = 'command' in definition && definition.cwd ? [`cd ${quoted(definition.cwd)} &&`] : [];
  const file = 'command' in definition && definition.envFile;
  const fromFile = file ? `\nwith ${file.names.join(', ') || 'no variables'} from ${quoted(file.path)}` : '';
  return 'url' in definition
    ? [target, ...Object.entries(definition.headers).map(([name, value]) => `${name}: ${value}`)].join('\n')
    : [
        ...folder,
        ...Object.entries(definition.env).map(([name, value]) => `${quoted(name)}=${quoted(value)}`),
        target + fromFile,
      ].join(' ');
}

export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
