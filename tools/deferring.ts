// Bundler plugins that put off, until it is first used, what would otherwise hold up every start.
import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** Each takes milliseconds to load, exports only functions, and is imported by code that most starts never run. */
const SLOW_BUILTINS = /^node:(child_process|crypto|fs\/promises|https?|perf_hooks|readline.*|tls|util|zlib)$/;

export const deferBuiltins: Plugin = {
  name: 'defer-builtins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin', sideEffects: false } : undefined,
    );
    // An importer copies a module's own keys, and keeps its prototype. With no keys, nothing is read before it is used.
    build.onLoad({ filter: /^/, namespace: 'builtin' }, ({ path }) => ({
      contents: SLOW_BUILTINS.test(path)
        ? `let loaded;
           const get = (_, key) => (key === '__esModule' ? undefined : (loaded ??= require('${path}'))[key]);
           module.exports = Object.create(new Proxy({}, { get }));`
        : `module.exports = require('${path}');`,
    }));
  },
};

/** Unicode patterns and segmenters, which take about 25 ms to make, and which plain text never needs. */
const SLOW_VALUE = /^((?:export )?const \w+ = )(new Intl\.Segmenter\(.*\)|.*\\p\{.*);$/gm;
/** Its editor builds more patterns on this one, all for a completion that belay does not use. */
const SEPARATOR = /^(export const autocompleteSeparatorRegex = ).*$/m;
const LATER = `function later(make) {
  let made;
  const get = (_, key) => (typeof (made ??= make())[key] === 'function' ? made[key].bind(made) : made[key]);
  return new Proxy({}, { get });
}`;

export const deferPiTui: Plugin = {
  name: 'defer-pi-tui',
  setup(build) {
    build.onLoad({ filter: /pi-tui[\\/]dist[\\/]utils\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.match(SLOW_VALUE) || !SEPARATOR.test(source))
        throw new Error('pi-tui has changed: update this plugin.');
      return { contents: LATER + source.replace(SLOW_VALUE, '$1later(() => $2);').replace(SEPARATOR, '$1/\\s/u;') };
    });
  },
};
