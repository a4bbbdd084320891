// What a window says and does about the ports that its conversation's jobs listen on.
import { MAX_PORTS, type PortStatus } from '@belay/conversation';
import type { Session } from '../session/session.ts';
import type { View } from '../view/view.ts';
import type { WindowOptions } from '../window/window-options.ts';
import type { Forwards, JobPorts } from './forwards.ts';
import { findPortLinks } from './port-links.ts';

interface PortsListener {
  changed(): void;
  failed(error: unknown): void;
  /** Links that have been drawn lead to the wrong port. */
  linksChanged(): void;
}

export class WindowPorts {
  readonly #options: WindowOptions;
  readonly #listener: PortsListener;
  /** The local port that the links to each port have been given. */
  readonly #linked = new Map<number, number>();
  #session: Session | undefined;
  #jobs: JobPorts = { workspace: '', ports: [] };
  #loading: Promise<Forwards> | undefined;
  #forwards: Forwards | undefined;
  /** The ports whose remembered choices have been applied, so that one which opens by itself is never offered. */
  #settled: JobPorts | undefined;
  #hint: View['notice'];
  #dismissed: string | undefined;

  constructor(options: WindowOptions, listener: PortsListener) {
    this.#options = options;
    this.#listener = listener;
  }

  /** `local` is the port that leads to it from this device, if any does. */
  get listed(): NonNullable<View['ports']> {
    const isLocal = this.#options.transport.machine === undefined;
    return this.#jobs.ports.map((each) => {
      const local = isLocal ? each.at : this.#forwards?.opened.get(each.at);
      return { ...each, local, canOpen: !local && this.#forwards !== undefined && this.#settled === this.#jobs };
    });
  }

  /** Offers the ports that are not open here. It is the same object for as long as the text is the same. */
  get hint(): View['notice'] {
    const closed = this.listed.filter(({ local, canOpen }) => !local && (canOpen || !this.#options.forwards));
    const text = closed.length > 0 ? this.#describeOffer(closed) : undefined;
    if (text !== this.#hint?.text) this.#hint = text ? { tone: 'info', text } : undefined;
    return text === this.#dismissed ? undefined : this.#hint;
  }

  get machine(): string | undefined {
    return this.#options.machineName ?? this.#options.transport.machine;
  }

  dismissHint(): void {
    this.#dismissed = this.#hint?.text;
  }

  /** Call whenever the session or its status may have changed. */
  follow(session: Session): void {
    if (session !== this.#session) this.#linked.clear();
    this.#session = session;
    const { workspace } = session.replica.about;
    // One remembered number must not open several ports here, however often the engine lists it.
    const ports = (session.status.ports ?? [])
      .slice(0, MAX_PORTS)
      .filter(({ port }, index, all) => all.findIndex((each) => each.port === port) === index);
    const isSame = JSON.stringify(ports) === JSON.stringify(this.#jobs.ports);
    if (isSame && workspace === this.#jobs.workspace) return;
    this.#jobs = { workspace, ports };
    if (ports.length > 0 || this.#loading) this.getForwards().catch(this.#listener.failed);
  }

  /** Resolves once the forwards are up to date, and with undefined if this window can have none. */
  async getForwards(): Promise<Forwards | undefined> {
    const { forwards: load, store, clock, transport } = this.#options;
    const [address, engine] = [transport.machine, this.#session?.context.engine];
    if (!load || !engine || address === undefined) return undefined;
    const [changed, { failed }] = [(): void => this.#forwardsChanged(), this.#listener];
    this.#loading ??= load({ engine, store, clock, address, machine: this.machine ?? address, changed, failed });
    this.#forwards = await this.#loading;
    const jobs = this.#jobs;
    await this.#forwards.follow(jobs);
    this.#settled = jobs;
    this.#listener.changed();
    return this.#forwards;
  }

  /** Maps each of these links to where it leads from this device, unless no job's port is behind it. */
  async resolveLinks(links: readonly string[]): Promise<[string, string][]> {
    if (links.length > 0) await this.getForwards().catch(() => {});
    return links.flatMap((written) =>
      findPortLinks(written).flatMap(({ port, to }): [string, string][] => {
        // A server prints its address before its port is found, so a remembered port is expected where it last was.
        const local = this.#findLocal(port) ?? this.#forwards?.chosen.get(port);
        this.#linked.set(port, local ?? port);
        return local && URL.canParse(to(local)) ? [[written, to(local)]] : [];
      }),
    );
  }

  /** The shell command that opens this port of the machine by hand. */
  describeCommand({ port, at }: PortStatus): string {
    const option = this.#options.machineOption ?? `--at ${this.#options.transport.machine}`;
    return `belay forward ${port === at ? port : `${port}:${at}`} ${option}`;
  }

  /** Calls `suspend`, which stops this process for a while, with no port left that would accept and never answer. */
  suspendWith(suspend: () => void): void {
    if (this.#forwards) this.#forwards.whileClosed(suspend).catch(this.#listener.failed);
    else suspend();
  }

  async close(): Promise<void> {
    await (await this.#loading?.catch(() => undefined))?.stop();
  }

  #findLocal(written: number): number | undefined {
    const { listed } = this;
    return (listed.find(({ port }) => port === written) ?? listed.find(({ at }) => at === written))?.local;
  }

  #forwardsChanged(): void {
    if ([...this.#linked].some(([port, local]) => (this.#findLocal(port) ?? local) !== local)) {
      this.#linked.clear();
      this.#listener.linksChanged();
    }
    this.#listener.changed();
  }

  #describeOffer(closed: readonly PortStatus[]): string {
    const [subject, object] = closed.length === 1 ? ['Port # is', 'it'] : ['Ports # are', 'them'];
    const news = `${subject.replace('#', closed.map(({ port }) => port).join(', '))} open on ${this.machine}`;
    if (this.#options.forwards) return `${news}: ctrl-p opens ${object} on this device.`;
    const commands = closed.map((each) => `\`${this.describeCommand(each)}\``).join(' and ');
    return `${news}. A page cannot forward ${object}: on a computer, run ${commands}.`;
  }
}
