// Decides how a remote file may be opened. Its name and content are untrusted, so only known safe types are opened.
import { extname } from 'node:path';

/** The number of bytes at the start of a file that `classifyFile` needs. */
export const HEAD_BYTES = 8 * 1024;

const IMAGE_TYPES: ReadonlyMap<string, string> = new Map([
  ...['png', 'jpeg', 'gif', 'webp', 'avif', 'bmp'].map((name) => [name, `image/${name}`] as const),
  ['jpg', 'image/jpeg'],
  ['ico', 'image/x-icon'],
  ['svg', 'image/svg+xml'],
]);
const DOCUMENTS =
  /^(?:pdf|html?|tiff?|heic|docx|xlsx|pptx|od[tsp]|epub|csv|tsv|mp[34]|m4a|mov|mkv|webm|wav|flac|og[gv])$/;
/** Extensions of text files that some desktops run, install or follow when they are opened. */
const LAUNCHERS = new Set(
  `desktop sh bash zsh ksh csh fish run flatpakref flatpakrepo jnlp
   command tool terminal webloc inetloc fileloc applescript mobileconfig
   bat cmd ps1 vb vbs vbe jse wsf wsh hta reg url scf msc pyw`.split(/\s+/),
);
/** Under WSL, Windows opens the file, and it runs these extensions too. */
const WINDOWS_LAUNCHERS = /^(?:js|py|pl|rb)$/;
/** Matches scripts, ELF binaries and Windows executables, whatever their extension. */
const MAGIC = /^(?:#!|[^ -~]ELF|MZ)/;
const DESKTOP_ENTRY = /^\[(?:KDE )?Desktop Entry\]/m;

/** `program` covers every file that is not known to be safe to open. */
export type FileKind = 'document' | 'text' | 'program';

export const imageMimeType = (path: string): string | undefined => IMAGE_TYPES.get(readExtension(path));

export const isText = (head: Uint8Array): boolean => !head.includes(0);

export function classifyFile(path: string, head: Buffer, environment: NodeJS.ProcessEnv): FileKind {
  const extension = readExtension(path);
  const start = head.toString('latin1');
  const launches = LAUNCHERS.has(extension) || (environment.WSL_DISTRO_NAME && WINDOWS_LAUNCHERS.test(extension));
  if (launches || MAGIC.test(start) || DESKTOP_ENTRY.test(start)) return 'program';
  if (IMAGE_TYPES.has(extension) || DOCUMENTS.test(extension)) return 'document';
  return isText(head) ? 'text' : 'program';
}

/** Windows ignores dots and spaces at the end of a name. */
const readExtension = (path: string): string =>
  extname(path.replace(/[. ]+$/, ''))
    .slice(1)
    .toLowerCase();
