// `belay help TOPIC`: the manual's pages.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostingRefusals } from '@belay/wire';
import type { Command } from 'commander';
import { MANUAL } from '../manual.ts';
import { print, table } from '../output.ts';

const NOT_FOUND = 127;

export function topics(): string[] {
  return MANUAL ? readdirSync(MANUAL).flatMap((file) => /^(.+)\.md$/.exec(file)?.[1] ?? []) : [];
}

/** A page comes before a command of the same name, which has `--help` too. */
export function help(belay: Command, typed: readonly string[]): void {
  const words = typed.map((word) => word.toLowerCase());
  const topic = words.join('-').replace(/\.md$/, '');
  const command = words.reduce<Command | undefined>(
    (parent, word) => parent?.commands.find((each) => each.name() === word),
    belay,
  );
  const [page, rival] = topics().filter((name) => name.startsWith(topic));
  if (topics().includes(topic)) show(read(topic));
  else if (command) command.outputHelp();
  else if (page && !rival) show(read(page));
  else throw MANUAL ? hostingRefusals.noTopic(typed.join(' ')) : hostingRefusals.noManual();

  if (command !== belay || !MANUAL) return;
  const rows = topics().map((name) => [name, /^# (.+)/.exec(read(name))?.[1] ?? '']);
  print(`\nThe manual, with \`belay help TOPIC\`:\n${table(rows).replace(/^/gm, '  ')}`);
}

const read = (topic: string): string => readFileSync(join(MANUAL ?? '', `${topic}.md`), 'utf8').trimEnd();

function show(page: string): void {
  const pager = process.stdout.isTTY && (process.env.PAGER ?? 'less');
  const options = { input: `${page}\n`, env: { LESS: 'FRX', ...process.env } };
  // Ctrl-C is the pager's to answer.
  if (pager) process.on('SIGINT', () => {});
  const paged = pager && spawnSync('/bin/sh', ['-c', pager], { ...options, stdio: ['pipe', 'inherit', 'ignore'] });
  if (!paged || paged.status === NOT_FOUND) print(page);
}
