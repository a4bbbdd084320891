// Parses the value of --host: an ssh destination, optionally followed by a colon and a folder, as in scp.
import { sshRefusals } from '@belay/wire';

const USER_AND_HOST = String.raw`(?:(?<user>[^:/]+)@)?(?:\[(?<address>[^\]]+)\]|(?<name>[^:/@[\]]+))`;
const PLAIN = new RegExp(`^(?<whole>${USER_AND_HOST})(?::(?<dir>.*))?$`, 's');
const URI = new RegExp(String.raw`^(?<whole>ssh://${USER_AND_HOST}(?::(?<port>\d+))?)/?(?:(?<=/)|:|$)(?<dir>.*)$`, 's');
/** ssh would read a leading dash as an option, and may put the user or host into a ProxyCommand's shell line. */
const UNSAFE = /^-|[\s\p{Cc}'"`$;&|<>(){}]/u;
const MAX_PORT = 65_535;

export interface Destination {
  /** The destination as the user typed it, without the folder. */
  readonly written: string;
  readonly host: string;
  readonly user?: string;
  readonly port?: number;
}

export function splitDestination(text: string): { readonly destination: Destination; readonly dir: string } {
  const parts = (text.startsWith('ssh://') ? URI : PLAIN).exec(text)?.groups ?? {};
  const { whole: written, user, address, name, dir = '' } = parts;
  const host = address ?? name;
  const port = parts.port === undefined ? undefined : Number(parts.port);
  if (!written || !host || UNSAFE.test(host) || UNSAFE.test(user ?? '') || port === 0 || (port ?? 0) > MAX_PORT) {
    throw sshRefusals.badDestination(text);
  }
  // In a URI, the slash after the host begins an absolute path, as it does for git.
  const absolute = text.startsWith('ssh://') && text[written.length] === '/' && dir !== '' && !dir.startsWith('~');
  return { destination: { written, host, user, port }, dir: absolute ? `/${dir}` : dir };
}
