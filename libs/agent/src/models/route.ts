// How to reach a model's host: through which proxy, and trusting which authorities (T3).
// The usual libraries read process.env, and one engine serves conversations with different environments.
import { readFile } from 'node:fs/promises';
import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent, type RequestOptions } from 'node:https';
import { BlockList, isIP } from 'node:net';
import { rootCertificates } from 'node:tls';
import type { Environment } from '../agent.ts';

const CA_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'DENO_CERT'];
const LOOPBACK = 'localhost,127.0.0.0/8,::1';

export async function routeTo(url: URL, settings: Environment): Promise<Pick<RequestOptions, 'agent' | 'ca'>> {
  const proxy = proxyFor(url, settings);
  if (url.protocol === 'http:') {
    return { agent: proxy ? new (await import('http-proxy-agent')).HttpProxyAgent(proxy) : new HttpAgent() };
  }
  const ca = await authorities(settings);
  const agent = proxy ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, { ca }) : new HttpsAgent();
  return { agent, ca };
}

async function authorities(settings: Environment): Promise<string[] | undefined> {
  const files = CA_VARIABLES.flatMap((variable) => settings[variable] || []);
  // As in Node, a file that cannot be read adds nothing. If it was needed, the failure names the variable.
  const extra = await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => [])));
  return files.length > 0 ? [...rootCertificates, ...extra.flat()] : undefined;
}

export function proxyFor(url: URL, settings: Environment): string | undefined {
  const read = (name: string): string | undefined => settings[name] || settings[name.toUpperCase()];
  const proxy = read(`${url.protocol.slice(0, -1)}_proxy`) || read('all_proxy');
  const exceptions = `${LOOPBACK},${read('no_proxy') ?? ''}`.toLowerCase().split(/[\s,]+/);
  if (!proxy || exceptions.some((exception) => exception && covers(exception, url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(exception: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const [network = '', bits] = exception.split('/');
  if (bits && isIP(network)) return inSubnet(host, network, Number(bits));
  const name = exception.replace(/^\*?\./, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const spellings = [host, url.hostname, `${url.hostname}:${port}`];
  return name === '*' || spellings.some((spelling) => spelling === name || spelling.endsWith(`.${name}`));
}

function inSubnet(host: string, network: string, bits: number): boolean {
  const [family, width] = isIP(network) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (isIP(host) !== isIP(network) || !Number.isInteger(bits) || bits < 0 || bits > width) return false;
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(host, family);
}
