// What /ports does.
import { commandRefusals, portRefusals, sandboxRefusals } from '@belay/wire';
import type { CommandContext } from '../commands/command.ts';
import { formatColumns } from '../text/two-column-list.ts';
import type { Forwards } from './forwards.ts';

export async function runPortsCommand(context: CommandContext, argument: string): Promise<void> {
  const [, verb, number] = /^(open|close)(?: +(\d+))?$/.exec(argument.toLowerCase()) ?? [];
  if (argument !== '' && !verb) throw commandRefusals.usage('ports', 'nothing, or open or close and perhaps a port');
  if (verb !== 'close' && context.session.context.engine.predatesSandbox) throw sandboxRefusals.noJobList();
  const forwards = await context.ports.getForwards();
  const port = number === undefined ? undefined : Number(number);
  if (!verb || !forwards) context.say(list(context, forwards));
  else await (verb === 'open' ? open : close)(context, forwards, port);
}

function list({ ports }: CommandContext, forwards: Forwards | undefined): string {
  const { listed, machine } = ports;
  const rows = listed.map((each): [string, string] => {
    const closed = `open on ${machine}${forwards ? ' only' : `: run \`${ports.describeCommand(each)}\` on a computer`}`;
    return [String(each.port), each.local ? toUrl(each.local) : closed];
  });
  for (const port of forwards?.chosen.keys() ?? []) {
    if (!listed.some((each) => each.port === port)) rows.push([String(port), 'opens when a job listens on it']);
  }
  if (rows.length === 0) return 'No job listens on a port.';
  const advice = forwards ? '\n/ports open N opens one on this device, and /ports close N closes and forgets it.' : '';
  return formatColumns(rows) + advice;
}

/** Only a port that the view showed when the command was given is opened, whatever the engine has added since. */
async function open({ ports, view, say }: CommandContext, forwards: Forwards, port: number | undefined): Promise<void> {
  const wanted = (view.ports ?? []).filter((each) => (port === undefined ? !each.local : each.port === port));
  if (wanted.length === 0) throw port === undefined ? portRefusals.noneToOpen() : portRefusals.notListed(port);
  await Promise.all(wanted.map((each) => forwards.open(each)));
  const sentences = wanted.map(({ port, at }) => {
    const local = forwards.opened.get(at);
    if (!local) return `Port ${port} opens when a job listens on it.`;
    const cause = local === port ? '' : `, because ${port} is taken here`;
    return `Port ${port} of ${ports.machine} is now ${toUrl(local)}${cause}.`;
  });
  say(sentences.join('\n'));
}

async function close({ ports, say }: CommandContext, forwards: Forwards, port: number | undefined): Promise<void> {
  const chosen = [...forwards.chosen];
  // The number may be the one in the browser's address bar.
  const isNamed = (each: number, local: number): boolean => port === (forwards.chosen.has(port ?? 0) ? each : local);
  const wanted = chosen.filter(([each, local]) => port === undefined || isNamed(each, local)).map(([each]) => each);
  if (wanted.length === 0) throw portRefusals.notOpen(port);
  for (const each of wanted) await forwards.forget(each);
  say(`Closed ${wanted.join(', ')} on this device. /ports open brings a port of ${ports.machine} back.`);
}

const toUrl = (port: number): string => `http://localhost:${port}`;
