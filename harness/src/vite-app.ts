// A small app for a real Vite dev server: a page of many modules, and one that is replaced by hot reload.
import { join } from 'node:path';
import { ROOT } from './repo-root.ts';

export const VITE: string = join(ROOT, 'node_modules', 'vite', 'bin', 'vite.js');

export const writeMessage = (text: string): string => `export const message = ${JSON.stringify(text)};\n`;

/** By file name. The page's title becomes `N modules` once all of them have run, and its body shows the message. */
export function createViteApp(modules: number): Record<string, string> {
  const names = Array.from({ length: modules }, (_, index) => `part${index}`);
  const filler = (name: string): string => `export const text = ${JSON.stringify(`${name} `.repeat(200))};\n`;
  return {
    'index.html': '<!doctype html><link rel="icon" href="data:,"><body><script type="module" src="/main.js"></script>',
    'message.js': writeMessage('first message'),
    'main.js': `${names.map((name) => `import * as ${name} from './parts/${name}.js';`).join('\n')}
import { message } from './message.js';
document.body.textContent = message;
document.title = [${names.join(', ')}].filter(({ text }) => text).length + ' modules';
import.meta.hot?.accept('./message.js', (next) => { document.body.textContent = next.message; });
`,
    ...Object.fromEntries(names.map((name) => [`parts/${name}.js`, filler(name)])),
  };
}
