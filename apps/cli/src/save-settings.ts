// Sets keys in config.toml. The rest of the file is unchanged, and a replaced value is kept as a comment.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { type Home, readSettings, replaceFile } from '@belay/home';

export function saveSettings(home: Home, values: { readonly relay?: string; readonly relay_token?: string }): void {
  const saved = readSettings(home, {});
  const changes = Object.entries(values).filter(
    ([key, value]) => value && saved[`BELAY_${key.toUpperCase()}`] !== value,
  );
  if (changes.length === 0) return;
  const path = existsSync(home.config) ? realpathSync(home.config) : undefined;
  const text = path ? new TextDecoder().decode(readFileSync(path)) : '';
  const tables = text.search(/^[ \t]*\[|$(?![\s\S])/m);
  const spellings = changes.map(([key]) => key.replace('_', '[_-]')).join('|');
  const replaced = new RegExp(`^(?=[ \\t]*["']?(?:belay[_-])?(?:${spellings})["']?[ \\t]*=)`, 'gim');
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = changes.map(([key, value]) => `${key} = ${JSON.stringify(value)}${newline}`);
  replaceFile(path ?? home.config, lines.join('') + text.slice(0, tables).replace(replaced, '# ') + text.slice(tables));
}
