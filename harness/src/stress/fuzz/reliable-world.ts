// The simulation's world with a reliable network: no delays and no dropped connections.
import type { DialOptions } from '@belay/client';
import type { OpenPipe } from '@belay/wire';
import type { Device } from '../../simulation/device.ts';
import type { Process } from '../../simulation/time.ts';
import { World } from '../../simulation/world.ts';
import { shortLink } from './in-memory-pipe.ts';

export class CalmWorld extends World {
  override dialOptions(device: Device, process: Process): DialOptions {
    const dial: OpenPipe = (listener) => shortLink((open) => this.network.server?.accept(device.name, open))(listener);
    return { ...super.dialOptions(device, process), transport: { dial } };
  }
}
