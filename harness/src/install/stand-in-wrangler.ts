// Stands in for wrangler and Cloudflare: hands each call to the test that is listening at STAND_IN.
import { text } from 'node:stream/consumers';

const { STAND_IN = '', WRANGLER_OUTPUT_FILE_PATH: output } = process.env;
const call = { args: process.argv.slice(2), input: await text(process.stdin), output };
process.exitCode = (await fetch(STAND_IN, { method: 'POST', body: JSON.stringify(call) })).ok ? 0 : 1;
