// Finds the ports of this machine that settings refer to.

const LOOPBACK_ADDRESS = /(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{1,5})\b/gi;

export function listLoopbackPorts(text: string): number[] {
  return [...new Set([...text.matchAll(LOOPBACK_ADDRESS)].map(([, port]) => Number(port)))].filter(
    (port) => port < 2 ** 16,
  );
}
