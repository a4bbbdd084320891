// Whether an address answers, through the proxy and with the authorities that the settings name.
import { get as getHttp } from 'node:http';
import { get as getHttps } from 'node:https';
import { routeTo } from '@belay/agent/route';
import { causeOf, type Settings } from '@belay/home';

const PATIENCE_MS = 5_000;

export interface Probed {
  /** Why it did not answer. */
  readonly cause?: string;
  /** How its answer began. */
  readonly text: string;
}

export async function probe(address: string, settings: Settings): Promise<Probed> {
  const url = new URL(address);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const options = { ...(await routeTo(url, settings)), signal };
  return new Promise((resolve) => {
    const failed = (error: unknown): void =>
      resolve({ cause: signal.aborted ? 'no answer' : causeOf(error), text: '' });
    const request = (url.protocol === 'https:' ? getHttps : getHttp)(url, options, (response) => {
      const answered = (text = ''): void => {
        resolve({ text });
        request.destroy();
      };
      response.setEncoding('utf8').once('data', answered).once('end', answered).on('error', failed);
    });
    request.on('error', failed);
  });
}
