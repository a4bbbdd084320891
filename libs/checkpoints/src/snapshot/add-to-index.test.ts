import { expect, test } from 'vitest';
import { contents, createWorkspace } from '../test-workspace.ts';

test.each(['packed', 'loose', 'none'])('many files come back after the repository (%s) is deleted', async (kind) => {
  const here = createWorkspace();
  here.write(Object.fromEntries(Array.from({ length: 520 }, (_, at) => [`src/${at % 7}/${at}`, `${at}\r\n`])));
  here.write({ '.gitattributes': '* text=auto\n', empty: '' });
  if (kind !== 'none') here.commit();
  if (kind === 'packed') here.git('gc', '--quiet');
  here.write({ 'src/0/0': 'edited\n', 'src/1/1': null, 'src/0/untracked': 'new\n' });
  const before = contents(here.at('src'));
  await here.turn({ src: null, ...(kind === 'none' ? {} : { '.git': null }) });
  await here.command('/undo');
  expect(contents(here.at('src'))).toEqual(before);
});
