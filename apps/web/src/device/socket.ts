// The socket seam on the browser's WebSocket, which says nothing of why it failed.
import type { Connect, SocketEnding } from '@belay/relay/ends';

export const browserSockets: Connect = (url, listener) => {
  const over = new AbortController();
  const { signal } = over;
  let socket: WebSocket | undefined;
  const abort = (): void => {
    over.abort();
    socket?.close(1000);
  };
  const lose = (cause: string): void => {
    const ending: SocketEnding = { kind: 'lost', cause: navigator.onLine ? cause : 'no network' };
    abort();
    listener.closed(ending);
  };
  try {
    socket = new WebSocket(url);
    socket.binaryType = 'arraybuffer';
    const hear = ({ data }: MessageEvent): void =>
      listener.message(typeof data === 'string' ? data : new Uint8Array(data));
    socket.addEventListener('message', hear, { signal });
    socket.addEventListener('close', () => lose('no answer'), { signal });
    addEventListener('offline', () => lose('no network'), { signal });
  } catch {
    queueMicrotask(() => lose('a page on HTTPS can only dial a relay on HTTPS'));
  }
  return {
    send(message): void {
      if (socket?.readyState === WebSocket.OPEN) socket.send(message);
    },
    close: async () => abort(),
    abort,
  };
};
