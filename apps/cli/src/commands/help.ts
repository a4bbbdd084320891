// `belay help TOPIC`: the manual's pages.
import { spawnSync } from 'node:child_process';
import { hostingRefusals } from '@belay/wire';
import type { Command } from 'commander';
import { pageOn, topics, topicsAbout, withoutFiles } from '../manual.ts';
import { formatProseTable, print } from '../output.ts';

const NOT_FOUND = 127;
const WIDEST = 120;

/** A page takes priority over a command with the same name, since the command also has `--help`. */
export async function help(belay: Command, typed: readonly string[]): Promise<void> {
  const words = typed.map((word) => word.toLowerCase().replace(/\.md$/, ''));
  if (topics().includes(words.join('-'))) return show(pageOn(words.join('-')));
  const command = words.reduce<Command | undefined>(
    (parent, word) => parent?.commands.find((each) => each.name() === word),
    belay,
  );
  if (command) {
    command.outputHelp();
    if (command === belay) list('\nThe manual', topics());
    return;
  }
  const [topic, ...others] = topicsAbout(words);
  if (!topic) throw hostingRefusals.noTopic(typed.join(' '));
  if (others.length > 0) list('Several pages mention that', [topic, ...others]);
  else await show(pageOn(topic));
}

function list(heading: string, names: readonly string[]): void {
  const rows = names.map((name) => ['', name, /^# (.+)/.exec(pageOn(name))?.[1] ?? '']);
  print(`${heading}, with \`belay help TOPIC\`:\n${formatProseTable(rows)}`);
}

async function show(page: string): Promise<void> {
  if (!process.stdout.isTTY) return print(page);
  const { drawDocument } = await import('@belay/terminal');
  const width = Math.min(WIDEST, (process.stdout.columns || WIDEST) - 1);
  const input = `${drawDocument(withoutFiles(page), width, !process.env.NO_COLOR)}\n`;
  const pager = process.env.PAGER ?? 'less';
  // Let the pager handle Ctrl-C.
  process.on('SIGINT', () => {});
  const env = { ...process.env, LESS: `${process.env.LESS ?? '-FX'} -R` };
  const paged = pager && spawnSync('/bin/sh', ['-c', pager], { input, env, stdio: ['pipe', 'inherit', 'ignore'] });
  if (!paged || paged.status === NOT_FOUND) process.stdout.write(input);
}
