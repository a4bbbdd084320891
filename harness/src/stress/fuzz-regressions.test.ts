// Minimal cases of bugs that the fuzzers found. Seeds are not kept, since their meaning changes with the target.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readServerList } from '@belay/agent/mcp';
import { redirectShellPatch, toGeminiSchema, toPortableSchema } from '@belay/agent/parsers';
import { Draft } from '@belay/conversation';
import { readReply } from '@belay/guard/hooks';
import { readShareLink } from '@belay/relay/guest';
import { parseFrontMatter } from '@belay/setup/front-matter';
import { Refusal } from '@belay/wire';
import { expect, test } from 'vitest';
import * as Y from 'yjs';
import { scratchFolder } from '../relay/fixtures.ts';
import { guarded } from './fuzz/guard-fixture.ts';

function edited(edit: (text: Y.Text) => unknown): Uint8Array {
  const doc = new Y.Doc();
  doc.getText('text').insert(0, 'rope');
  edit(doc.getText('text'));
  return Y.encodeStateAsUpdate(doc);
}

/** A Yjs update with a single run of deleted text, whose length is this varint. */
const deletedRun = (...length: number[]) => Uint8Array.of(1, 1, 7, 0, 1, 1, 4, ...Buffer.from('text'), ...length, 0);

test.for([
  ['an embed', edited((text) => text.insertEmbed(1, {})), 'not plain text'],
  ['a format', edited((text) => text.format(0, 2, { bold: true })), 'not plain text'],
  ['another root', edited(({ doc }) => doc.getText('other').insert(0, 'a')), 'not plain text'],
  ['an empty run', deletedRun(0), 'impossible'],
  ['a vast run', deletedRun(...Array(7).fill(0xff), 0x0f), 'impossible'],
] as const)('C7: a draft refuses %s, which would break every window that loaded it', ([, update, cause]) => {
  expect(() => new Draft('a').merge(update)).toThrow(cause);
});

test('a call that is too large or slow to check is denied, and the guard does not throw', async () => {
  const { home, roots, rule } = guarded(scratchFolder());
  const read = (path: string) => rule('read', { kind: 'read', path: join(roots.workspace, path) });
  expect(await read('a/'.repeat(20_000))).toMatchObject({ decision: 'deny', rule: 'guard.too_large' });
  writeFileSync(home.policy, `hushspec: "1.0.0"\nrules: {forbidden_paths: {patterns: ["**/${'a'.repeat(60_000)}"]}}`);
  expect(await read('a')).toMatchObject({ decision: 'deny', rule: 'policy.too_slow' });
});

test.for([
  ['could take a gigabyte to parse', ']'.repeat(100_000), 'over the limit of 64 KiB'],
  ["overflows the parser's stack", `rules:\n${'- '.repeat(30_000)}a\nname: a`, 'nested too deeply'],
])('a policy that %s is refused', async ([, text, cause]) => {
  const { home, rule } = guarded(scratchFolder());
  writeFileSync(home.policy, text);
  expect((await rule('bash', { kind: 'run', command: 'ls' })).sentence).toContain(cause);
});

test.for(['type', 'description'])("a tool's schema is still usable when its %s is an object", (key) => {
  const { parameters } = toPortableSchema({ properties: { name: { [key]: { toString: 1 }, minLength: 1 } } });
  expect(toGeminiSchema(parameters).properties).toEqual({ name: { description: '{"minLength":1}' } });
});

test.for([{ type: {} }, { timeout: {} }, { if: {} }, { shell: [{}] }, { args: [{}] }])(
  'a hook with %j does not stop the guard from applying the rest of the settings',
  async (odd) => {
    const userHome = scratchFolder();
    const { roots, rule } = guarded(userHome, [], { HOME: userHome });
    const hooks = { PreToolUse: [{ hooks: [{ command: 'true', ...odd }] }] };
    const settings = JSON.stringify({ hooks, permissions: { deny: ['Read(secret)'] } });
    mkdirSync(join(roots.workspace, '.claude'));
    writeFileSync(join(roots.workspace, '.claude/settings.json'), settings);
    const read = (name: string) => rule('read', { kind: 'read', path: join(roots.workspace, name) });
    expect([await read('secret'), await read('other')]).toMatchObject([{ decision: 'deny' }, { decision: 'allow' }]);
  },
);

test('a share link whose address has no host is refused', () => {
  expect(() => readShareLink('https-:relay.test/#watch/otter-lamp-12/c1/0123456789abcdef')).toThrow(Refusal);
});

// With time that grows as the square of the run, each of these would take minutes.
test('long runs of slashes in a link, and of blank lines in front matter, are read', async () => {
  const relay = `https://relay.test${'/'.repeat(1_000_000)}a`;
  expect(readShareLink(`${relay}/#watch/otter-lamp-12/c1/0123456789abcdef`).relay).toHaveLength(relay.length);
  const matter = await parseFrontMatter(`---\ntools: [a${'\n'.repeat(500_000)}b\n---\n`);
  expect(matter.list('tools')).toEqual(['[a', 'b']);
});

const redirect = (command: string) =>
  redirectShellPatch({ id: '', block: { name: 'bash', arguments: { command } } }).block;

test('a patch after `cd` has the folder added to its paths and to nothing else', () => {
  const patch = (path: string) => `*** Begin Patch\n*** Add File:\t${path}\n+a\r*** Add File: b\n*** End Patch`;
  expect(redirect(`cd app && apply_patch '${patch('a')}'`).arguments.input).toBe(patch('app/a'));
});

test('a long run of spaces before a patch in a shell command is read', () => {
  expect(redirect(`cd${' '.repeat(100_000)}; apply_patch '*** Begin Patch'`).argumentsError).toContain('not a program');
});

test.for([
  ['a decision that is an object', '{"decision":{"toString":1}}'],
  ['a deeply nested input', `{"updatedInput":${'['.repeat(30_000)}${']'.repeat(30_000)}}`],
])('a hook that blocks is obeyed though it prints %s', ([, stdout]) => {
  expect(readReply({ event: 'PreToolUse' }, { status: 2, stdout, stderr: 'No.' }).block).toBe('No.');
});

function readServers(text: string) {
  const workspace = scratchFolder();
  writeFileSync(join(workspace, '.mcp.json'), text);
  return readServerList(workspace, workspace);
}

test.for([
  ['a header that is an object', { headers: { a: { toString: 1 } } }],
  ...['${input:', '${{', '${A:-', '${config:', '{file:'].map((start) => {
    const run = start.repeat(1_000_000 / start.length);
    return [`a megabyte of ${start}`, start === '${{' ? { env: { A: run } } : { envFile: run }];
  }),
])("a repository's MCP servers are read though one has %s", ([, odd]) => {
  const { servers } = readServers(
    JSON.stringify({ mcpServers: { odd: { command: 'a', ...odd }, last: { command: 'a' } } }),
  );
  expect(servers.at(-1).name).toBe('last');
});

test('a list of MCP servers that is nested too deeply is named', () => {
  expect(readServers('['.repeat(100_000)).problems).toEqual([expect.stringContaining('.mcp.json cannot be used')]);
});
