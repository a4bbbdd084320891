// Checks whether a URL answers a GET request, through the same proxy that belay's real traffic would use.
import { causeOf, type Environment } from '@belay/home';
import { sendRequest } from './request.ts';

const TIMEOUT_MS = 5_000;

interface ProbeResult {
  /** The reason for the failure, if there was no response. */
  readonly cause?: string;
  /** The first chunk of the response body. */
  readonly text: string;
}

export async function probe(address: string, env: Environment, tunnel = false): Promise<ProbeResult> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await sendRequest(new URL(address), env, { signal, tunnel });
    // Leaving the loop destroys the response.
    for await (const text of response.setEncoding('utf8')) return { text };
    return { text: '' };
  } catch (error) {
    return { cause: signal.aborted ? 'no answer' : causeOf(error), text: '' };
  }
}
