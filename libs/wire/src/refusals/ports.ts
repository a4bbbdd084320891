// Refusals about forwarding ports.
import { final, type Refusal } from './refusal.ts';

export const portRefusals = {
  oldEngine: (machine: string): Refusal =>
    final('old-engine', `belay on ${machine} is too old to forward ports: update it there.`),
  cannotListen: (port: number, cause: string): Refusal =>
    final('cannot-listen', `Port ${port} of this device cannot be listened on (${cause}): choose another.`),
  notListed: (port: number): Refusal =>
    final('no-port', `/ports does not list ${port}: \`belay forward\` opens any port.`),
  offline: (machine: string): Refusal =>
    final('offline', `There is no connection to ${machine}: try again once it is back.`),
  notOpen: (port: number | undefined): Refusal =>
    final('no-port', `${port ? `Port ${port} is not` : 'No port is'} open on this device: /ports lists them.`),
  noneToOpen: (): Refusal => final('no-port', 'No job listens on a port that is not open here: /ports lists them.'),
};
