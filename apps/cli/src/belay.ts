#!/usr/bin/env node
// What runs first. It is small and plain, so that on a runtime that is too old it can say so.
import module from 'node:module';

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (!process.versions.deno && (major < 22 || (major === 22 && minor < 19))) {
  console.error(`belay needs Node 22.19 or later, or Deno, and this is Node ${process.versions.node}: see nodejs.org.`);
  process.exit(1);
}

// Before 24.15, Node warns that node:sqlite is experimental, in the middle of whatever is on the screen.
process.removeAllListeners('warning');
module.enableCompileCache?.();

const { main } = await import('./main.ts');
await main(process.argv.slice(2), import.meta.filename);
