// Bundler plugins that put off, until it is first used, what would otherwise hold up every start.
import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** Each takes milliseconds to load, is used only by calling it, and is imported by code that many starts never run. */
const SLOW_MODULES = /^(marked|node:(child_process|crypto|fs\/promises|https?|perf_hooks|readline.*|tls|util|zlib))$/;

export const deferModules: Plugin = {
  name: 'defer-modules',
  setup(build) {
    build.onResolve({ filter: SLOW_MODULES }, ({ path, kind, resolveDir }) =>
      kind === 'import-statement'
        ? { path, namespace: 'later', sideEffects: false, pluginData: resolveDir }
        : undefined,
    );
    // An importer copies a module's own keys, and keeps its prototype. With no keys, nothing is read before it is used.
    build.onLoad({ filter: /^/, namespace: 'later' }, ({ path, pluginData }) => ({
      resolveDir: pluginData,
      contents: `let loaded;
        const get = (_, key) => (key === '__esModule' ? undefined : (loaded ??= require('${path}'))[key]);
        module.exports = Object.create(new Proxy({}, { get }));`,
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
