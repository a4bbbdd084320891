#!/usr/bin/env node
// What runs first. It is small and plain, so that on a Node that is too old it can hand over to Deno.
import { BUILD } from '../build.ts';
import { chunkLoader } from './chunks.ts';
import { CodeCache } from './code-cache.ts';

// Before 24.15, Node warns that node:sqlite is experimental, in the middle of whatever is on the screen.
process.removeAllListeners('warning');

const args = process.argv.slice(2);
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (process.versions.deno || major > 22 || (major === 22 && minor >= 19)) {
  // Not BELAY_HOME, which some commands never make, and which unlike machines may share.
  const cache = new CodeCache(`/tmp/belay-${process.getuid?.()}`, args, BUILD.time);
  const load = chunkLoader(`${import.meta.dirname}/chunks`, cache);
  await (load('./main.cjs') as typeof import('../main.ts')).main(args, import.meta.filename);
} else if (import.meta.filename) {
  // Deno would read, at every start, a file that is named outright.
  const file = new URL('run-on-deno.js', import.meta.url).href;
  await ((await import(file)) as typeof import('./run-on-deno.ts')).runOnDeno(args, import.meta.filename);
} else {
  console.error(`belay needs Node 22.19 or later, or Deno, and this is Node ${process.versions.node}: see nodejs.org.`);
  process.exitCode = 1;
}
