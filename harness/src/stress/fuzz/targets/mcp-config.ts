// Fuzzes a repository's `.mcp.json`. A bad entry is named as a problem, and costs no other entry or file its servers.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expandVariables, formatDefinition, readServerList, serverListFiles } from '@belay/agent/mcp';
import type { Attempt, Target } from '../target.ts';

const INPUTS = [{ id: 'key', default: 'none' }];
const ENTRIES = [
  { command: 'node', args: ['a', 1], env: { A: `\${input:key}` }, cwd: 'src', envFile: 'vars', headers: { a: 'b' } },
  { type: 'http', serverUrl: 'https://a.test', headers: { a: `\${A:-b}` }, env: { A: '$B' }, disabledTools: ['a'] },
  { command: ['node', 'a'], environment: { A: '{env:A}' }, enabled: true, tools: ['a'], autoApprove: ['a'] },
  { command: { path: 'node', args: ['a'], env: { A: 'b' } }, transport: 'stdio', excludeTools: ['a'] },
];
const VARIABLE_PIECES = ['${', '${input:', '${A:-', '${{', '{env:', '{file:', '${config:', '}', '$A', '%A', '.', ' '];
const JSON_PIECES = ['[', ']', '{', '}', ',', '"', '\\', ':', '\n', '//', '/*', 'null', '"a":', '"__proto__":{},'];

export const target: Target = (scratch): Attempt => {
  const files = serverListFiles(scratch, scratch);
  writeFileSync(files.machine, JSON.stringify({ mcpServers: { own: { command: 'own' } } }));
  writeFileSync(join(scratch, 'vars'), 'A=b\n');
  return (mangler): string => {
    const variable = mangler.text('a', VARIABLE_PIECES);
    const odd = mangler.chance(0.7)
      ? mangler.json(mangler.oneOf(ENTRIES))
      : { command: 'node', env: { A: variable }, envFile: mangler.oneOf([variable, 'vars']) };
    const mcpServers = { odd, own: { command: 'other' }, last: { command: 'last' } };
    const json = JSON.stringify({ inputs: mangler.chance(0.3) ? mangler.fields(INPUTS) : INPUTS, mcpServers });
    const isJson = mangler.chance(0.8);
    writeFileSync(files.workspace, isJson ? json : mangler.text(json, JSON_PIECES));

    const { servers, problems, disabled } = readServerList(scratch, scratch);
    const find = (name: string): (typeof servers)[number] | undefined => servers.find((each) => each.name === name);
    assert.equal(find('own')?.scope, 'machine');
    for (const problem of problems) assert.ok(problem.includes(files.workspace), `no file is named in: ${problem}`);
    if (isJson) assert.ok(find('last') && (find('odd') || disabled.has('odd') || problems.length > 0));
    for (const { definition } of servers) {
      assert.ok(formatDefinition(definition));
      try {
        expandVariables(definition, { HOME: scratch }, scratch);
      } catch (error) {
        assert.match(String(error), /is not supported|is not in the environment/);
      }
    }
    return problems.length > 0 ? 'refused' : 'read';
  };
};
