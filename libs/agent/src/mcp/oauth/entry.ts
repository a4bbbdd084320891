// Reads what a login needs from a server's entry: its URL, its headers, and the `oauth` key that other editors write.
import type { Environment } from '@belay/home';
import { final, messageOf } from '@belay/wire';
import { toolEnvironment } from '@belay/workspace';
import * as z from 'zod';
import { type ConfiguredServer, readServerList, serverListFiles } from '../config.ts';
import { expandVariables } from '../definition.ts';
import { createInputReplacer, isDisabled, normalizeEntry, SECTIONS } from '../editor-forms.ts';
import { isObject, readJsonFile, sectionOf } from '../json-file.ts';
import { mcpRefusals } from '../refusals.ts';

const Scopes = z.union([z.string(), z.array(z.string()).transform((scopes) => scopes.join(' '))]);
const OAuthKey = z
  .looseObject({
    enabled: z.boolean(),
    clientId: z.string(),
    clientSecret: z.string(),
    scope: Scopes,
    scopes: Scopes,
    callbackPort: z.int().min(1).max(65535),
    redirectUri: z.string(),
  })
  .partial();

export interface Place {
  readonly belayHome: string;
  readonly workspace: string;
  readonly settings: Environment;
}

export interface LoginEntry {
  readonly serverUrl: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly clientId?: string;
  /** A function, so that a variable in it need not be set when the user gives the secret another way. */
  clientSecret(): string | undefined;
  readonly scope?: string;
  readonly redirect?: string;
  /** The keys under `oauth` that have no effect. */
  readonly unsupported: readonly string[];
}

/** The URL that a turn connects to, which is what a login is saved under. */
export function findServerUrl(name: string, place: Place): string {
  return checkUrl(name, fill(name, findServer(name, place).url, toolEnvironment(place.settings), place));
}

export function readLoginEntry(name: string, place: Place): LoginEntry {
  const { config, url, headers } = findServer(name, place);
  const expand = (text: string): string => {
    const value = fill(name, text, toolEnvironment(place.settings), place);
    // A login contacts the server without the approval that a workspace's server needs, so it must reveal no variable.
    if (config.scope === 'machine' || fillsWithoutVariables(text, value, place)) return value;
    throw final('usage', `A login fills in no variable of a workspace's server (${text}): move ${name} to mcp.json.`);
  };
  const { enabled, clientId, clientSecret, scope, scopes, callbackPort, redirectUri, ...rest } = readKey(config, place);
  if (enabled === false) throw final('usage', `The entry of ${name} switches "oauth" off: remove that to log in.`);
  if (Object.keys(headers).some((header) => header.toLowerCase() === 'authorization'))
    throw final('usage', `The entry of ${name} has an Authorization header, which a login cannot replace: remove it.`);
  const sent = config.scope === 'machine' ? Object.entries(headers) : [];
  const redirect = redirectUri ?? (callbackPort && `http://localhost:${callbackPort}/callback`);
  const wanted = scope ?? scopes;
  return {
    serverUrl: checkUrl(name, expand(url)),
    headers: Object.fromEntries(sent.map(([header, value]) => [header, expand(value)])),
    clientId: clientId && expand(clientId),
    clientSecret: () => clientSecret && expand(clientSecret),
    scope: wanted && expand(wanted),
    redirect: redirect ? expand(redirect) : undefined,
    unsupported: Object.keys(rest),
  };
}

function findServer(
  name: string,
  { belayHome, workspace }: Place,
): { config: ConfiguredServer; url: string; headers: Record<string, string> } {
  const { servers, problems } = readServerList(belayHome, workspace);
  const config = servers.find((each) => each.name === name);
  const problem = problems.find((each) => each.startsWith(`The server ${name} `));
  if (!config) throw problem ? final('bad-mcp-file', problem) : mcpRefusals.unknown(name);
  if (!('url' in config.definition))
    throw final('usage', `${name} is a command: only a server with a URL has a login.`);
  return { config, ...config.definition };
}

function readKey({ name, scope }: ConfiguredServer, { belayHome, workspace }: Place): z.infer<typeof OAuthKey> {
  const path = serverListFiles(belayHome, workspace)[scope];
  const file = readJsonFile(path);
  const entries = SECTIONS.map((key) => sectionOf(file, key)[name])
    .filter(isObject)
    .map((entry) => normalizeEntry(entry, createInputReplacer(file.value.inputs)));
  const written = entries.find((entry) => !isDisabled(entry))?.oauth ?? {};
  const parsed = OAuthKey.safeParse(typeof written === 'boolean' ? { enabled: written } : written);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `${['oauth', ...issue.path].join('.')}: ${issue.message}`);
  throw mcpRefusals.badFile(`The server ${name} in ${path}`, problems.join('; '));
}

function fill(name: string, text: string, environment: Environment, { workspace }: Place): string {
  try {
    return (expandVariables({ url: text, headers: {} }, environment, workspace) as { url: string }).url;
  } catch (error) {
    throw mcpRefusals.badFile(`The server ${name}`, messageOf(error));
  }
}

function fillsWithoutVariables(text: string, value: string, place: Place): boolean {
  try {
    return fill('', text, {}, place) === value;
  } catch {
    return false;
  }
}

function checkUrl(name: string, url: string): string {
  if (/^https?:$/.test(URL.parse(url)?.protocol ?? '')) return url;
  throw mcpRefusals.badFile(`The server ${name}`, 'its url is not an http(s) address');
}
