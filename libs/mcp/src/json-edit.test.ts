// Changing a JSON file keeps everything else in it, however it was saved.
import { chmodSync, lstatSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readJsonFile } from '@belay/agent/mcp';
import { expect, onTestFinished, test } from 'vitest';
import { setMember } from './json-edit.ts';

function fileWith(text: string | Buffer) {
  const folder = mkdtempSync(join(tmpdir(), 'belay-json-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'a.json');
  writeFileSync(path, text);
  const set = (name: string, value: unknown) => {
    setMember(readJsonFile(path), 'mcp', name, value);
    return readFileSync(path, 'utf8');
  };
  return { path, set };
}

test.for([
  ['', '{\n  "mcp": {\n    "n": 1\n  }\n}\n'],
  ['// later', '// later\n{\n  "mcp": {\n    "n": 1\n  }\n}\n'],
  ['{"a":[1,2]}', '{"a":[1,2],\n  "mcp": {\n    "n": 1\n  }\n}'],
  ['\ufeff{\r\n\t"mcp": {}\r\n}', '\ufeff{\r\n\t"mcp": {\r\n\t\t"n": 1\r\n\t}\r\n}'],
  ['{\n "mcp": {\n  "a": [1,2] // why\n }\n}', '{\n "mcp": {\n  "a": [1,2], // why\n  "n": 1\n }\n}'],
  ['{\n "mcp": {\n  "a": 0, /* x */\n },\n}', '{\n "mcp": {\n  "a": 0, /* x */\n  "n": 1\n },\n}'],
  ['{"mcp": {"n": 0 /* kept */, "z": 0}}', '{"mcp": {"n": 1 /* kept */, "z": 0}}'],
] as const)('setting a member of %j changes nothing else', ([before, after]) => {
  expect(fileWith(before).set('n', 1)).toBe(after);
});

test.for([
  ['{\n"a": 0, // why\n"n": 1\n}', '{\n"a": 0 // why\n}'],
  ['{\n// first\n"n": 1,\n// second\n"z": 0\n}', '{\n// first\n// second\n"z": 0\n}'],
  ['{ // x\n"n": 1, "z": 0}', '{ // x\n "z": 0}'],
  ['{"n": 1}', '{}'],
] as const)('removing a member of %j keeps the comments', ([before, after]) => {
  expect(fileWith(`{"mcp": ${before}}`).set('n', undefined)).toBe(`{"mcp": ${after}}`);
});

test.for([
  ['{\n"a": 1\n"b": 2}', 'line 3: comma expected'],
  ['[]', 'not a JSON object'],
  ['{"mcp": []}', '"mcp" is not an object'],
  [Buffer.from('{"a": "\xe9"}', 'latin1'), 'utf-8'],
] as const)('a file that is not understood is left alone (%#)', ([text, cause]) => {
  const { path, set } = fileWith(text);
  expect(() => set('n', 1)).toThrow(cause);
  expect(readFileSync(path)).toEqual(Buffer.from(text));
});

test('a link stays a link, and its file keeps its mode', () => {
  const { path } = fileWith('{}');
  chmodSync(path, 0o660);
  symlinkSync(path, `${path}.link`);
  setMember(readJsonFile(`${path}.link`), 'mcp', 'n', 1);
  expect(lstatSync(`${path}.link`).isSymbolicLink()).toBe(true);
  expect([readJsonFile(path).value, statSync(path).mode & 0o777]).toEqual([{ mcp: { n: 1 } }, 0o660]);
});
