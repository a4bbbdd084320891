// Which proxy, if any, the environment names for a host.
import { isLoopback } from '@belay/relay/ends';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Throws when the setting is not the address of an HTTP proxy. */
export function proxyFor(target: URL, env: Environment): URL | undefined {
  const setting = (name: string) => (env[name.toLowerCase()] || env[name] || '').trim();
  const secure = ['wss:', 'https:'].includes(target.protocol);
  // A WebSocket is tunnelled with or without TLS, so a plain one falls back on the proxy that is meant for tunnels.
  const written = (secure ? '' : setting('HTTP_PROXY')) || setting('HTTPS_PROXY') || setting('ALL_PROXY');
  if (!written || isExempt(target.hostname, target.port || (secure ? '443' : '80'), setting('NO_PROXY'))) {
    return undefined;
  }
  const address = written.includes('://') ? written : `http://${written}`;
  const proxy = /^https?:/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  // Another machine's loopback is not ours.
  if (isLoopback(target.hostname) && !isLoopback(proxy?.hostname ?? '')) return undefined;
  if (!proxy) throw new Error('the proxy setting is not an http or https address');
  return proxy;
}

/** As in curl, an entry covers the names under it too. */
function isExempt(host: string, port: string, exemptions: string): boolean {
  const spellings = [host, `${host}:${port}`, host.replace(/^\[|\]$/g, '')];
  return exemptions
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((entry) => entry.replace(/^\*?\./, ''))
    .some((entry) => entry === '*' || spellings.some((name) => name === entry || name.endsWith(`.${entry}`)));
}
