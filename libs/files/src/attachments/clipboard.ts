// Reads an image from the desktop's clipboard, using osascript, wl-paste or xclip.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { codeOf } from '@belay/home';
import { fileRefusals } from '@belay/wire';

const MAX_IMAGE_BYTES = 128 * 1024 * 1024;
const TIMEOUT_MS = 5_000;
const PNG = Buffer.from('89504e47', 'hex');

interface Reader {
  readonly applies: boolean;
  readonly command: readonly [string, ...string[]];
  decode?(output: Buffer): Buffer;
}

export async function readClipboardPng(environment: NodeJS.ProcessEnv): Promise<Buffer> {
  const readers: Reader[] = [
    {
      applies: process.platform === 'darwin',
      command: ['osascript', '-e', 'the clipboard as «class PNGf»'],
      decode: (output) => Buffer.from(/PNGf([0-9A-F]*)/.exec(output.toString())?.[1] ?? '', 'hex'),
    },
    { applies: !!environment.WAYLAND_DISPLAY, command: ['wl-paste', '--type', 'image/png'] },
    { applies: !!environment.DISPLAY, command: ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out'] },
  ];
  let foundProgram = false;
  for (const { command, decode = (output: Buffer): Buffer => output } of readers.filter(({ applies }) => applies)) {
    const [program, ...args] = command;
    const options = { encoding: 'buffer', env: environment, maxBuffer: MAX_IMAGE_BYTES, timeout: TIMEOUT_MS } as const;
    try {
      const image = decode((await promisify(execFile)(program, args, options)).stdout);
      // xclip returns the clipboard's text even when it is asked for an image.
      if (image.subarray(0, PNG.length).equals(PNG)) return image;
      foundProgram = true;
    } catch (error) {
      foundProgram ||= codeOf(error) !== 'ENOENT';
    }
  }
  throw foundProgram ? fileRefusals.noImage() : fileRefusals.noClipboard();
}
