// /jobs: lists the conversation's jobs, shows one's latest output, or stops one.
import type { JobStatus } from '@belay/conversation';
import { commandRefusals, sandboxRefusals } from '@belay/wire';
import { sanitizeLine } from '../../text/sanitize.ts';
import { splitLines } from '../../text/split-lines.ts';
import { formatDuration } from '../../text/time.ts';
import { cleanOutputLine } from '../../text/tool-calls.ts';
import { formatColumns } from '../../text/two-column-list.ts';
import type { Command, CommandContext } from '../command.ts';

const SHOWN_LINES = 15;

export const jobs: Command = {
  name: 'jobs',
  description: 'list the background jobs; "N" shows one\'s output, and "stop N" stops it',
  run(context, argument): void | Promise<void> {
    if (context.session.context.engine.predatesSandbox) throw sandboxRefusals.noJobList();
    const all = context.session.status.jobs ?? [];
    if (argument === '') return list(context, all);
    const [, verb = 'show', id] = /^(?:(show|stop) +)?(\d+)$/.exec(argument.toLowerCase()) ?? [];
    if (!id) throw commandRefusals.usage('jobs', "nothing, a job's number, or stop and a number");
    const job = all.find((each) => each.id === Number(id));
    if (!job) throw sandboxRefusals.noJob(id);
    if (verb === 'show') return show(context, job);
    return job.ending
      ? context.say(describe(context, job))
      : context.session.request({ kind: 'stop-job', job: job.id });
  },
};

function list(context: CommandContext, all: readonly JobStatus[]): void {
  const rows = all.map((job) => [String(job.id), `${sanitizeLine(job.command)} · ${stateOf(context, job)}`] as const);
  context.say(
    rows.length > 0
      ? `${formatColumns(rows)}\n/jobs N shows its output, and /jobs stop N stops it.`
      : 'There are no jobs.',
  );
}

async function show(context: CommandContext, job: JobStatus): Promise<void> {
  const { conversation } = context.session.replica.about;
  const { output } = await context.queries.one({ type: 'job', conversation, job: job.id }, 'job');
  const lines = splitLines(output).slice(-SHOWN_LINES).map(cleanOutputLine);
  context.say([describe(context, job), ...(lines.length > 0 ? lines : ['It has printed nothing.'])].join('\n'));
}

const describe = (context: CommandContext, job: JobStatus): string =>
  `Job ${job.id} (${sanitizeLine(job.command)}) ${stateOf(context, job)}.`;

function stateOf({ session: { context } }: CommandContext, { ending, at }: JobStatus): string {
  return ending ?? `has run for ${formatDuration(Math.max(0, context.clock.now() - context.engine.localTime(at)))}`;
}
