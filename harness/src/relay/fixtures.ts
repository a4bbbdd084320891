// Fixtures for relay tests: an engine that echoes frames, a window that records them, and a raw WebSocket client.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generateKeys, type Keys, machineName, proveName } from '@belay/secure';
import {
  type Devices,
  type Machine,
  pair,
  relayTransport,
  serveRelay,
  type Uplink,
  type UplinkEvent,
  type UplinkOptions,
} from '@belay/transports/relay';
import { type RelayOptions, startRelay } from '@belay/transports/relay-server';
import { type Clock, type Peer, type Pipe, type Refusal, systemClock, type Transport } from '@belay/wire';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { startTap, type Tap } from '../tap.ts';

const text = (frame: Uint8Array): string => new TextDecoder().decode(frame);
export const frame = (words: string): Uint8Array => new TextEncoder().encode(words);

/** Closes the resource when the test ends. */
export function owned<T extends { close(): unknown }>(resource: T): T {
  onTestFinished(async () => void (await resource.close()));
  return resource;
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'belay-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts a relay in the test's own process. */
export async function startOwnRelay(options: Partial<RelayOptions> = {}): ReturnType<typeof startRelay> {
  return owned(await startRelay({ host: '127.0.0.1', port: 0, folder: scratchFolder(), ...options }));
}

interface DeviceRow {
  readonly id: string;
  readonly name: string;
  revoked: boolean;
}

class DeviceList implements Devices {
  readonly rows = new Map<string, DeviceRow>();
  touches = 0;
  full = false;

  find(id: string): DeviceRow | undefined {
    return this.rows.get(id);
  }

  add(id: string, name: string): Peer['device'] {
    if (this.full) throw new Error('database or disk is full');
    this.rows.set(id, { id, name, revoked: false });
    return { id, name };
  }

  touch(): void {
    this.touches++;
  }
}

type EngineOptions = Partial<Pick<UplinkOptions, 'token' | 'keys' | 'clock' | 'env' | 'guests'>> & {
  devices?: DeviceList;
};

/** The engine's end of one window's pipe. */
interface EnginePipe {
  readonly peer: Peer;
  readonly pipe: Pipe;
  readonly frames: string[];
  ended?: Refusal;
}

export interface Engine {
  readonly uplink: Uplink;
  readonly name: string;
  readonly keys: Keys;
  readonly devices: DeviceList;
  readonly events: readonly UplinkEvent[];
  readonly pipes: readonly EnginePipe[];
}

/** Starts an engine that echoes every frame. */
export async function startEngine(relay: string, options: EngineOptions = {}): Promise<Engine> {
  const { keys = await generateKeys(), devices = new DeviceList() } = options;
  const events: UplinkEvent[] = [];
  const pipes: EnginePipe[] = [];
  const accept: UplinkOptions['accept'] = (peer, open) => {
    const end: EnginePipe = {
      peer,
      frames: [],
      pipe: open({
        frame(bytes): void {
          end.frames.push(text(bytes));
          end.pipe.send(bytes);
        },
        ended: (why) => Object.assign(end, { ended: why }),
      }),
    };
    pipes.push(end);
  };
  const report = (event: UplinkEvent): number => events.push(event);
  const uplink = owned(serveRelay({ clock: systemClock, env: {}, ...options, relay, keys, devices, accept, report }));
  await expect.poll(() => events).not.toEqual([]);
  return { uplink, name: uplink.name, keys, devices, events, pipes };
}

export interface Device {
  readonly keys: Keys;
  readonly machine: Machine;
}

export async function pairDevice(relay: string, engine: Engine, code = engine.uplink.mintCode()): Promise<Device> {
  const keys = await generateKeys();
  const askCode = async (): Promise<string> => code;
  return { keys, machine: await pair({ relay, name: engine.name, keys, deviceName: 'laptop', askCode, env: {} }) };
}

/** Starts an engine and a paired device that both connect through a tap. The engine's socket is number 0. */
export async function tapped(clock: Clock = systemClock): Promise<{ tap: Tap; engine: Engine; device: Device }> {
  const tap = owned(await startTap((await startOwnRelay()).url));
  const engine = await startEngine(tap.url, { clock });
  return { tap, engine, device: await pairDevice(tap.url, engine) };
}

export class Window {
  readonly pipe: Pipe;
  readonly frames: string[] = [];
  parked: Refusal | undefined;
  ended: Refusal | undefined;

  constructor(transport: Transport) {
    this.pipe = owned(
      transport.dial({
        frame: (bytes) => this.frames.push(text(bytes)),
        parked: (why) => Object.assign(this, { parked: why }),
        ended: (why) => Object.assign(this, { ended: why }),
      }),
    );
    this.pipe.send(frame('open'));
  }

  async echoes(words: string): Promise<void> {
    this.pipe.send(frame(words));
    await expect.poll(() => this.ended ?? this.frames.at(-1)).toBe(words);
  }

  async ends(code: string, final = false): Promise<void> {
    await expect.poll(() => this.ended).toMatchObject({ code, final });
  }
}

export const openWindow = (device: Device, clock: Clock = systemClock): Window =>
  new Window(relayTransport({ ...device, clock, env: {} }));

export class BareSocket {
  readonly socket: WebSocket;
  readonly heard: (Buffer | string)[] = [];
  /** The reason that the relay gave for closing or denying the socket, or else the close code. */
  ending: string | undefined;

  constructor(url: string, headers: Record<string, string> = {}) {
    this.socket = new WebSocket(url, { headers })
      .on('message', (data: Buffer, binary) => {
        if (binary) this.heard.push(data);
        else if (data.toString().startsWith('bye ')) this.ending = data.toString().slice('bye '.length);
        else this.heard.push(data.toString());
      })
      .on('unexpected-response', (_, response) => {
        this.ending = String(response.headers['belay-denial'] ?? response.statusCode);
        this.socket.terminate();
      })
      .on('error', () => this.socket.terminate())
      .on('close', (code) => {
        this.ending ??= String(code);
      });
    onTestFinished(() => this.socket.terminate());
  }

  /** Resolves with the relay's first message, or with `ending` if the socket closed first. */
  async greeting(): Promise<string> {
    await expect.poll(() => this.heard[0] ?? this.ending).toBeDefined();
    return String(this.heard[0] ?? this.ending);
  }

  async claim(keys: Keys, name = machineName(keys)): Promise<string> {
    const [, nonce = ''] = (await this.greeting()).split(' ');
    const claim = `take ${'0'.repeat(16)} ${await proveName(keys, name, nonce)}`;
    this.socket.send(claim);
    await expect.poll(() => this.heard[1] ?? this.ending).toBeDefined();
    return claim;
  }

  async ends(reason: string): Promise<void> {
    await expect.poll(() => this.ending).toBe(reason);
  }
}
