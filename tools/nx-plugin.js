// Gives every package a `lint` target, and a `test` target if it has tests. nx.json says what each target runs.
// This file is JavaScript because `npx nx` may run on a Node that cannot load TypeScript.
function inferTarget(file) {
  const [root] = file.split(/\/(?:src\/|package\.json)/);
  const target = file.endsWith('.test.ts') ? 'test' : 'lint';
  return [file, { projects: { [root]: { targets: { [target]: {} } } } }];
}

export const createNodes = [
  '{apps/*,libs/*,harness,tools}/{package.json,src/**/*.test.ts}',
  (files) => files.map(inferTarget),
];
