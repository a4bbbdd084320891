// Redaction of a stream.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor, listSecrets } from './redact.ts';

test('E4: however output is split, it is redacted as if it had come whole', async () => {
  const text = (minLength: number): fc.Arbitrary<string> =>
    fc.string({ unit: fc.constantFrom('x', 'z', '.'), minLength, maxLength: 5 });
  const property = fc.property(fc.array(text(2), { maxLength: 3 }), fc.array(text(0)), (secrets, pieces) => {
    const stream = createRedactor(secrets);
    const streamed = pieces.map((piece) => stream.push(piece)).join('') + stream.end();
    expect(streamed).toBe(createRedactor(secrets).end(pieces.join('')));
    expect(secrets.filter((secret) => streamed.includes(secret))).toEqual([]);
  });
  await fc.assert(property, { numRuns: 3000 });
});

test("E4: model keys and belay's tokens are secrets, and a placeholder is not", () => {
  const settings = { GEMINI_API_KEY: 'AIza-123456', BELAY_RELAY_TOKEN: 'token-123456', BELAY_MODEL_KEY: 'none' };
  expect(listSecrets({ ...settings, BELAY_HOME: '/home/me/.belay' })).toEqual(['AIza-123456', 'token-123456']);
});

test.for(['lm-studio', 'not-needed', 'sk-no-key-required', 'sk-xxxxxxxxxxxxxxxxxxxx', 'whatever', 'YOUR_API_KEY_HERE'])(
  'E4: the dummy key %s is not redacted',
  (key) => expect(listSecrets({ BELAY_MODEL_KEY: key, OPENAI_API_KEY: key })).toEqual([]),
);
