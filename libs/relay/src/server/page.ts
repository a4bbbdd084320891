// Serves the browser page's files, with a content security policy that allows only the page's own code.

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  // The page may be hosted separately from the relays that it connects to.
  "connect-src 'self' wss: ws://127.0.0.1:* ws://localhost:*",
  "manifest-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  'trusted-types service-worker',
];

export const PAGE_HEADERS: Readonly<Record<string, string>> = {
  'Content-Security-Policy': POLICY.join('; '),
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

const CONTENT_TYPES: Readonly<Record<string, string>> = {
  html: 'text/html; charset=utf-8',
  js: 'text/javascript; charset=utf-8',
  css: 'text/css; charset=utf-8',
  svg: 'image/svg+xml',
  png: 'image/png',
  webmanifest: 'application/manifest+json',
};
/** A path that matches this pattern cannot escape the page's folder. */
const FILE_PATH = /^\/(assets\/)?[\w-]+\.(html|js|css|svg|png|webmanifest)$/;

/** Reads a file of the built page, such as `/index.html`. Resolves with undefined if it does not exist. */
export type PageReader = (path: string) => Promise<BodyInit | undefined>;

export async function servePageFile(path: string, read: PageReader | undefined): Promise<Response | undefined> {
  const [file, hashed, extension = ''] = FILE_PATH.exec(path === '/' ? '/index.html' : path) ?? [];
  const body = file && (await read?.(file));
  if (!body) return undefined;
  const caching = hashed ? 'public, max-age=31536000, immutable' : 'no-cache';
  const headers = { ...PAGE_HEADERS, 'Content-Type': CONTENT_TYPES[extension] ?? '', 'Cache-Control': caching };
  return new Response(body, { headers });
}
