// Checks whether a URL answers a GET request, through the same proxy that belay's real traffic would use.
import http from 'node:http';
import https from 'node:https';
import { causeOf, type Environment } from '@belay/home';
import { isSecure } from './proxy.ts';
import { type RouteOptions, routeTo } from './route.ts';

const TIMEOUT_MS = 5_000;

export interface ProbeResult {
  /** The reason for the failure, if there was no response. */
  readonly cause?: string;
  /** The first chunk of the response body. */
  readonly text: string;
}

export async function probe(address: string, env: Environment, tunnel = false): Promise<ProbeResult> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    return { text: await fetchFirstChunk(new URL(address), env, { signal, tunnel }) };
  } catch (error) {
    return { cause: signal.aborted ? 'no answer' : causeOf(error), text: '' };
  }
}

async function fetchFirstChunk(url: URL, env: Environment, routeOptions: RouteOptions): Promise<string> {
  const options = { ...(await routeTo(url, env, routeOptions)), signal: routeOptions.signal };
  return new Promise((resolve, reject) => {
    const request = (isSecure(url) ? https : http).get(url, options, (response) => {
      const answered = (text = ''): void => {
        resolve(text);
        request.destroy();
      };
      response.setEncoding('utf8').once('data', answered).once('end', answered).on('error', reject);
    });
    request.on('error', reject);
  });
}
