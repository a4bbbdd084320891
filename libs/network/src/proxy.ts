// Chooses the proxy for a URL from environment variables. The usual libraries read only process.env, but one engine
// serves conversations with different environments.
import { BlockList, isIP } from 'node:net';
import type { Environment } from '@belay/home';
import { isLoopback } from '@belay/wire';

export class BadProxy extends Error {
  override readonly message = 'the proxy setting is not an http or https address';
}

export const isSecure = ({ protocol }: URL): boolean => protocol === 'https:' || protocol === 'wss:';

/**
 * With `tunnel`, plain HTTP also uses CONNECT. It can then fall back to HTTPS_PROXY, and a proxy on this machine is
 * used even for loopback targets. Throws `BadProxy` rather than bypass a proxy setting that is unusable.
 */
export function chooseProxy(target: URL, env: Environment, tunnel = false): URL | undefined {
  const setting = (name: string): string => (env[name.toLowerCase()] || env[name] || '').trim();
  const secure = isSecure(target);
  const configured =
    (!secure && setting('HTTP_PROXY')) || ((secure || tunnel) && setting('HTTPS_PROXY')) || setting('ALL_PROXY');
  const exemptions =
    setting('NO_PROXY')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (!configured || exemptions.some((exemption) => matchesNoProxy(exemption, target))) return undefined;
  const address = configured.includes('://') ? configured : `http://${configured}`;
  const proxy = /^https?:/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  // A proxy on another machine cannot reach this machine's loopback.
  if (isLoopback(target.hostname) && !(tunnel && isLoopback(proxy?.hostname ?? ''))) return undefined;
  if (!proxy) throw new BadProxy();
  return proxy;
}

/** Matches one entry of NO_PROXY. As in curl, a domain also matches its subdomains. */
function matchesNoProxy(exemption: string, target: URL): boolean {
  const host = target.hostname.replace(/^\[|\]$/g, '');
  const [network = '', bits] = exemption.split('/');
  if (bits && isIP(network)) return inSubnet(host, network, Number(bits));
  const name = exemption.replace(/^\*?\./, '');
  const port = target.port || (isSecure(target) ? '443' : '80');
  const spellings = [host, target.hostname, `${target.hostname}:${port}`];
  return name === '*' || spellings.some((spelling) => spelling === name || spelling.endsWith(`.${name}`));
}

function inSubnet(host: string, network: string, bits: number): boolean {
  const [family, width] = isIP(network) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (isIP(host) !== isIP(network) || !Number.isInteger(bits) || bits < 0 || bits > width) return false;
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(host, family);
}
