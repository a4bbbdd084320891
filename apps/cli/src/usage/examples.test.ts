// Every example in `--help` is a valid command line.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { WRANGLER } from '../commands/relay/wrangler.ts';
import { createProgram } from '../main.ts';
import { EXAMPLES } from './examples.ts';

const tree = (command, path = []) => [
  { command, title: path.join(' ') || 'belay' },
  ...command
    .createHelp()
    .visibleCommands(command)
    .filter((child) => command.commands.includes(child))
    .flatMap((child) => tree(child, [...path, child.name()])),
];
const idle = () => tree(createProgram(() => async () => {}));

test('every command has examples, and nothing else has', () => {
  expect(Object.keys(EXAMPLES).sort()).toEqual(
    idle()
      .map(({ title }) => title)
      .sort(),
  );
});

test('every example is a command line that belay accepts', async () => {
  for (const example of Object.values(EXAMPLES).flat()) {
    const [, ...words] = /\bbelay(?: (?:'[^']*'|[^\s>)|]+))*/.exec(example)[0].match(/'[^']*'|\S+/g);
    const all = idle();
    for (const { command } of all) command.action(() => {});
    const args = words.map((word) => word.replaceAll("'", ''));
    await expect(all[0].command.parseAsync(args, { from: 'user' }), example).resolves.toBeDefined();
  }
});

test('the wrangler that a deploy fetches is the one that the tests run', () => {
  const { packages } = JSON.parse(readFileSync(new URL('../../../../package-lock.json', import.meta.url), 'utf8'));
  expect(WRANGLER).toBe(`wrangler@${packages['node_modules/wrangler'].version}`);
});
