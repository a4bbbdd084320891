// Suggests a device name for this browser, such as `iphone-safari`.

/** The order matters, because a user agent string can also contain names that come later in these lists. */
const SYSTEMS = ['iPhone', 'iPad', 'Android', 'Windows', 'Mac', 'CrOS', 'Linux'];
const BROWSERS = { edge: /Edg/, firefox: /Firefox|FxiOS/, chrome: /Chrome|CriOS/, safari: /Safari/ };

export function suggestedName(agent: string): string {
  const system = SYSTEMS.find((name) => agent.includes(name))?.toLowerCase();
  const browser = Object.entries(BROWSERS).find(([, pattern]) => pattern.test(agent))?.[0] ?? 'browser';
  return system ? `${system}-${browser}` : browser;
}
