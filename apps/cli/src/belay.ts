#!/usr/bin/env node
// What runs first. It is small and plain, so that on a Node that is too old it can hand over to Deno.
import module from 'node:module';

// Before 24.15, Node warns that node:sqlite is experimental, in the middle of whatever is on the screen.
process.removeAllListeners('warning');

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (process.versions.deno || major > 22 || (major === 22 && minor >= 19)) {
  module.enableCompileCache?.();
  const { main } = await import('./main.ts');
  await main(process.argv.slice(2), import.meta.filename);
} else if (import.meta.filename) {
  const { runOnDeno } = await import('./old-node/run-on-deno.ts');
  await runOnDeno(process.argv.slice(2), import.meta.filename);
} else {
  console.error(`belay needs Node 22.19 or later, or Deno, and this is Node ${process.versions.node}: see nodejs.org.`);
  process.exitCode = 1;
}
