// A mock wrangler command, which forwards each call to mock-cloudflare.ts in the test's process.
import { text } from 'node:stream/consumers';

const { MOCK_CLOUDFLARE_URL = '', WRANGLER_OUTPUT_FILE_PATH: output } = process.env;
const call = { args: process.argv.slice(2), input: await text(process.stdin), output };
process.exitCode = (await fetch(MOCK_CLOUDFLARE_URL, { method: 'POST', body: JSON.stringify(call) })).ok ? 0 : 1;
