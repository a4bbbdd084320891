// Fuzzes patches that a model sends as shell commands. One after `cd` makes the same changes, inside that folder.
import assert from 'node:assert/strict';
import { parsePatch, redirectShellPatch } from '@belay/agent/parsers';
import { ToolFailure } from '@belay/agent/tool';
import type { Attempt, Target } from '../target.ts';

const PATCH = [
  ...['*** Begin Patch', '*** Add File: new', '+text', '*** Update File: a', '*** Move to: b', '-one', '+two'],
  ...['*** Delete File: /old', '*** End Patch'],
].join('\n');
const STARTS = ['cd app && apply_patch', 'cd "my app" && applypatch', 'apply_patch'];
const SHELL_PIECES = [' ', '  ', '\t', '\n', '\r', '&&', ';', '|', '"', "'", '<<', '-', 'cd ', 'EOF', 'a'];
const PATCH_PIECES = [
  ' ',
  '\t',
  '\n',
  '\r',
  '\u2028',
  '\n+',
  '/',
  '~',
  '$&',
  '*** Add File: ',
  '*** Move to:',
  '\nEOF\n',
];

const redirect = (command: string): ReturnType<typeof redirectShellPatch>['block'] =>
  redirectShellPatch({ id: 'call', block: { type: 'toolCall', id: 'call', name: 'bash', arguments: { command } } })
    .block;

/** Undefined if the patch is refused. Each relative path gets the prefix. */
function readChanges(patch: unknown, prefix = ''): object[] | undefined {
  const place = (path: string): string => (/^[/~]/.test(path) ? path : prefix + path);
  try {
    return parsePatch(String(patch)).map((change) => ({
      ...change,
      path: place(change.path),
      moveTo: change.kind === 'update' && change.moveTo && place(change.moveTo),
    }));
  } catch (error) {
    if (error instanceof ToolFailure) return undefined;
    throw error;
  }
}

export const target: Target = (): Attempt => (mangler) => {
  if (mangler.chance(0.5)) {
    const patch = mangler.text(PATCH, PATCH_PIECES);
    const changes = readChanges(redirect(`cd app && apply_patch <<'EOF'\n${patch}\nEOF`).arguments.input);
    assert.deepEqual(changes, readChanges(patch, 'app/'));
    return changes ? 'read' : 'refused';
  }
  const [before, after] = mangler.oneOf([
    [" <<'EOF'\n", '\nEOF'],
    [" '", "'"],
  ]);
  const command = mangler.text(mangler.oneOf(STARTS) + before, SHELL_PIECES) + PATCH + after;
  const { name, arguments: args, argumentsError } = redirect(command);
  if (name === 'bash') assert.equal(args.command, command);
  else assert.match(String(args.input), /\*\*\* End Patch$/);
  return argumentsError ? 'not run' : name;
};
