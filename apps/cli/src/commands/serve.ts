// `belay serve` and `belay pair`.
import { askFor, type KeptServing, keepServing } from '@belay/client';
import { type Invitation, invitationLink } from '@belay/relay/ends';
import { launch, reportStart } from '@belay/transports/local';
import { relayUrl } from '@belay/transports/relay';
import { type EngineMessage, isLoopback, Refusal, refusals } from '@belay/wire';
import { type Context, omitUndefined } from '../context.ts';
import { print, tildify } from '../output.ts';

interface ServeFlags {
  readonly relay?: string;
  readonly detach?: boolean;
  readonly stop?: boolean;
  readonly install?: boolean;
  readonly uninstall?: boolean;
  readonly service?: boolean;
  /** True in the background process that `--detach` starts. */
  readonly background?: boolean;
}

export async function serve(context: Context, flags: ServeFlags): Promise<undefined> {
  if (flags.stop) return stop(context);
  if (flags.uninstall) return (await import('../service/install.ts')).uninstall(context);
  const settings = context.settings();
  const relay = relayUrl(flags.relay ?? settings.BELAY_RELAY ?? '');
  if (flags.install) return (await import('../service/install.ts')).install(context, relay);
  const dir = context.folder;
  if (flags.detach) {
    await launch(context.home, context.program, ['serve', '--background', '--relay', relay], dir);
    return showCode(context, `Serving ${tildify(dir)} in the background, until \`belay serve --stop\`.\n\n`);
  }

  const token = settings.BELAY_RELAY_TOKEN || undefined;
  const request = { type: 'serve', relay, token, dir, environment: omitUndefined(process.env) } as const;
  const onEvent = flags.background ? () => {} : createEventPrinter();
  const serving = keepServing(context.engine(), request, onEvent, flags.service);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, serving.close);
  if (flags.service) return runService(serving, `Serving ${tildify(dir)} through ${relay}.`);
  if (flags.background) {
    await serving.started.then(() => reportStart(), reportStart);
  } else {
    await serving.started;
    await showCode(context, `Serving ${tildify(dir)}, until Ctrl-C.\n\n`);
  }
  await serving.stopped;
}

/** Exits with 0 when the engine is stopped. A failed service is restarted, which would undo `belay engine stop`. */
async function runService(serving: KeptServing, heading: string): Promise<undefined> {
  print(`${heading} \`belay pair\` gives its name and a code.`);
  await serving.stopped.catch((why: Refusal) => {
    if (why.code !== 'engine-stopped') throw why;
    print(why.message);
  });
}

export const pair = (context: Context): Promise<undefined> => showCode(context, '');

async function showCode(context: Context, heading: string): Promise<undefined> {
  const [answer] = await askServing(context, 'pair');
  if (!answer) throw refusals.notServing();
  const where = isLoopback(new URL(answer.relay).hostname)
    ? 'Only this machine can connect to a relay on loopback.\nIn another terminal'
    : 'On the other machine';
  print(`${heading}A paired device is trusted as much as an ssh key:
it can read, edit and run things here as you.

  name  ${answer.name}
  code  ${answer.code}  (works once, for 10 minutes)

${where}, run this and type the code:

  belay chat --at ${answer.name} --relay ${answer.relay}
`);
  await showLink(answer, context.settings().BELAY_PAGE);
}

async function showLink(invitation: Invitation, page: string | undefined): Promise<void> {
  const link = invitationLink(invitation, page ? relayUrl(page) : undefined);
  const { protocol, hostname } = new URL(link);
  const local = isLoopback(hostname);
  print(`Or open this in a browser${local ? ' on this machine' : ''}:\n\n  ${link}\n`);
  if (protocol !== 'https:' && !local) print('A browser needs the relay behind HTTPS.\n');
  if (local || !process.stdout.isTTY) return;
  const { renderUnicodeCompact } = await import('uqr');
  // The blocks are the QR code's light modules, so they are drawn white on black whatever the terminal's colours.
  const colours = process.env.NO_COLOR ? ['', ''] : ['\x1b[97;40m', '\x1b[0m'];
  const rows = renderUnicodeCompact(link, { border: 2 }).split('\n');
  process.stdout.write(`${rows.map((row) => `  ${colours.join(row)}\n`).join('')}\n`);
}

async function stop(context: Context): Promise<undefined> {
  await askServing(context, 'unserve');
  print('This machine is no longer reachable by name. Running turns go on.');
}

async function askServing(context: Context, type: 'pair' | 'unserve'): Promise<EngineMessage<'code'>[]> {
  try {
    return await askFor(context.runningEngine(), { type }, 'code');
  } catch (error) {
    throw error instanceof Refusal && error.code === 'engine-not-running' ? refusals.notServing() : error;
  }
}

function createEventPrinter(): (event: EngineMessage) => void {
  let down = false;
  return (event) => {
    if (event.type === 'paired')
      print(`Paired with ${event.device}. \`belay devices revoke ${event.device}\` undoes it.`);
    if (event.type === 'spent') {
      const why = event.why === 'guesses' ? 'was guessed wrong three times' : 'has expired';
      print(`The pairing code ${why}: \`belay pair\` gives a new one.`);
    }
    if (event.type !== 'serving') return;
    if (event.down) print(`reconnecting to the relay. ${event.down}`);
    else if (down) print('Reachable again.');
    down = event.down !== undefined;
  };
}
