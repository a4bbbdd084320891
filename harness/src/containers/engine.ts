// The engine's container, which runs belay, sshd and the scripted model. It can connect out, but accepts nothing.
import { type Entry, readEntries } from '@belay/conversation';
import { blockInbound } from './firewall.ts';
import type { Host } from './host.ts';
import { Model } from './model.ts';
import { startSshd } from './ssh.ts';

export interface Invitation {
  readonly name: string;
  readonly code: string;
}

export class Engine {
  readonly host: Host;
  readonly model: Model;

  static async start(host: Host): Promise<Engine> {
    await blockInbound(host);
    const [model] = await Promise.all([Model.start(host), startSshd(host)]);
    return new Engine(host, model);
  }

  private constructor(host: Host, model: Model) {
    this.host = host;
    this.model = model;
  }

  async serve({ url, token }: { readonly url: string; readonly token: string }): Promise<Invitation> {
    const env = { BELAY_RELAY: url, BELAY_RELAY_TOKEN: token };
    const [, name = '', code = ''] = await this.host.spawn('serve', 'belay serve', /name +(\S+)\s+code +(\S+) /, {
      env,
    });
    return { name, code };
  }

  async pid(): Promise<number> {
    return JSON.parse(await this.host.run('belay engine status --json')).pid;
  }

  /** The stored entries of one kind in the workspace's latest conversation. */
  async entries<HostKind extends Entry['kind']>(kind: HostKind): Promise<Entry<HostKind>[]> {
    const { entries } = JSON.parse(await this.host.run('belay export --json'));
    return readEntries(entries).filter((entry): entry is Entry<HostKind> => entry.kind === kind);
  }

  async messages(): Promise<string[]> {
    return (await this.entries('message')).map(({ body }) => body.text);
  }

  async replies(): Promise<string[]> {
    return (await this.entries('reply')).map(({ text }) => text);
  }
}
