// The table of providers.
import { listSecrets, toolEnvironment } from '@belay/workspace';
import { expect, test } from 'vitest';
import { ENDPOINT, PROVIDERS } from './providers.ts';

test.each([...PROVIDERS, ENDPOINT].flatMap(({ keyVariables }) => keyVariables))(
  'E4: %s is kept from tools and redacted from their output',
  (variable) => {
    const settings = { [variable]: 'k3y-0f-a-real-length' };
    expect(toolEnvironment(settings)).toEqual({});
    expect(listSecrets(settings)).toEqual(['k3y-0f-a-real-length']);
  },
);
