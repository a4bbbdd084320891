// Error messages for installing belay, deploying a relay and running `belay serve` as a system service.
import { final, type Refusal } from './refusal.ts';

export const hostingRefusals = {
  noDeno: (node: string, cause: string): Refusal =>
    final(
      'no-runtime',
      `Node ${node} is too old for belay, and Deno cannot be used instead (${cause}): install Node 22.19.`,
    ),
  noTopic: (topic: string): Refusal =>
    final('usage', `There is no page or command called "${topic}": \`belay help\` lists both.`),

  noWrangler: (cause: string): Refusal =>
    final('no-wrangler', `wrangler could not be started (${cause}): install npm, or name yours in BELAY_WRANGLER.`),
  wranglerFailed: (step: string): Refusal =>
    final('wrangler-failed', `\`wrangler ${step}\` failed, for the reason above: fix that, and run this again.`),
  noAddress: (name: string): Refusal =>
    final('no-address', `${name} is deployed with no address: switch on its workers.dev route, and run this again.`),
  deployedSilent: (relay: string, cause: string): Refusal =>
    final('deployed-silent', `${relay} is deployed but not working yet (${cause}): run this again in a few minutes.`),
  foreignToken: (relay: string): Refusal =>
    final(
      'foreign-token',
      `${relay} is upgraded, and keeps a token that this machine lacks: put it in BELAY_RELAY_TOKEN, or replace it ` +
        'with --new-token.',
    ),

  nameInUse: (name: string): Refusal =>
    final(
      'name-in-use',
      `${name} is connected now, so its key is not lost: stop it with \`belay serve --stop\` there.`,
    ),
  nameUnowned: (name: string, relay: string): Refusal =>
    final('name-unowned', `Nobody owns ${name} at ${relay}: check the name and the relay.`),

  serviceFailed: (command: string, cause: string): Refusal =>
    final('service-failed', `\`${command}\` failed (${cause}): fix that, or use \`belay serve --detach\`.`),
  serviceSilent: (log: string): Refusal =>
    final('service-silent', `The service is installed but is not serving yet: see ${log}.`),
  noService: (): Refusal =>
    final('no-service', 'No service is installed for this BELAY_HOME: `belay serve --install` makes one.'),
};
