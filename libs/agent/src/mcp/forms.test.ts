// The forms that real servers give their tools, and that editors give their entries.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readServerList } from './config.ts';
import { expandVariables, formatDefinition, type ServerDefinition } from './definition.ts';
import { toPortableSchema } from './schema.ts';
import { readToolList } from './tool-list.ts';

test('a malformed tool is named, and the rest are kept', () => {
  const { tools, leftOut } = readToolList([
    { name: 'a', description: null },
    { name: 'b', inputSchema: { type: 'string' } },
  ]);
  expect(tools).toEqual([{ name: 'a', inputSchema: { type: 'object', properties: {} } }]);
  expect(leftOut).toEqual(['b (its input is not an object)']);
});

test('a tool that runs only as a task is left out', () => {
  const modes = ['required', 'optional', 'forbidden'];
  const { tools, leftOut } = readToolList(modes.map((name) => ({ name, execution: { taskSupport: name } })));
  expect(tools.map(({ name }) => name)).toEqual(['optional', 'forbidden']);
  expect(leftOut).toEqual(['required (it runs only as an MCP task, which belay does not support)']);
});

test('a root anyOf keeps its parameters, and a tuple its items', () => {
  const { parameters: schema, rule } = toPortableSchema({
    anyOf: [{ $ref: '#/$defs/a' }, { properties: { at: { items: [{ type: 'number' }] } }, required: ['at'] }],
    $defs: { a: { properties: { id: { type: 'string' } }, required: ['id'] } },
  });
  expect(schema.anyOf).toBeUndefined();
  expect(schema.properties).toEqual({ id: { type: 'string' }, at: { prefixItems: [{ type: 'number' }] } });
  expect(schema.required).toBeUndefined();
  expect(rule).toContain('"required":["at"]');
});

test("other editors' keys are honoured or named", () => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-forms-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const servers = {
    a: { command: ['run', `\${env:X}`], cwd: `\${workspaceFolder}/a`, trust: true },
    b: { command: 'b', envFile: '.env' },
    c: { type: 'ws', url: 'ws://localhost' },
  };
  writeFileSync(join(folder, '.mcp.json'), `\ufeff// VS Code\r\n${JSON.stringify({ servers, sandbox: {} })}`);
  const list = readServerList(folder, folder);
  expect(list.servers.map(({ definition }) => formatDefinition(expandVariables(definition, { X: 'x' }, '/w')))).toEqual(
    ['cd /w/a && run x'],
  );
  expect(list.problems).toEqual([
    expect.stringContaining('.env, does not exist'),
    expect.stringContaining('only http and sse'),
  ]);
  expect(list.notes).toMatchObject([{ sentence: expect.stringContaining('"sandbox" is ignored') }]);
  expect(list.ignored.get('a')).toContain('"trust" is ignored');
  expect(() => expandVariables({ url: `\${input:key}`, headers: {} }, {}, '/w')).toThrow('not supported');
});

test("a file whose inputs' defaults would fill the memory is refused", () => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-forms-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const servers = { a: { command: 'a', args: Array(2_000).fill(`\${input:long}`) } };
  const inputs = [{ id: 'long', default: 'x'.repeat(100_000) }];
  writeFileSync(join(folder, '.mcp.json'), JSON.stringify({ servers, inputs }));
  expect(readServerList(folder, folder)).toMatchObject({
    servers: [],
    problems: [expect.stringContaining('over 1 MiB')],
  });
});

test('an envFile and inputs are filled in, and an approval covers the file without showing its values', () => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-forms-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { B: `\${input:api-key}`, C: `\${input:region}`, D: null };
  const servers = { a: { command: 'a', envFile: `\${workspaceFolder}/.env`, env } };
  writeFileSync(join(folder, '.mcp.json'), JSON.stringify({ servers, inputs: [{ id: 'region', default: 'eu' }] }));
  writeFileSync(join(folder, '.env'), `\ufeffA="secret\${X}"\r\n# note\r\nB=loses\r\n`);
  const read = () => readServerList(folder, folder).servers[0]?.definition as ServerDefinition;
  const before = read();
  const expand = () => expandVariables(before, { MCP_INPUT_API_KEY: 'k' }, folder);
  expect(expand()).toEqual({ command: 'a', args: [], env: { A: `secret\${X}`, B: 'k', C: 'eu' } });
  expect(formatDefinition(before)).toContain(`with A, B from ${folder}/.env`);
  expect(JSON.stringify(before)).not.toContain('secret');

  writeFileSync(join(folder, '.env'), 'A=other\nB=loses');
  expect(read()).not.toEqual(before);
  expect(expand).toThrow('has changed');
});
