// Measures `belay mcp wrap` against the same MCP server without it. This is part of the `commands` scenario.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { presetText } from '@belay/guard/policy';
import type { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { EVERYTHING } from '../../agent/mcp-servers.ts';
import { connect, receipts, textOf } from '../../journeys/mcp-client.ts';
import type { Machine } from '../../machine.ts';
import { type Figure, Samples } from '../scenario.ts';
import type { Testbed } from '../testbed.ts';

/** The calls of all runs together must stay within the preset's limit of 600 an hour. */
const CALLS = 150;

export async function timeMcpWrap(testbed: Testbed, runs: number): Promise<Figure[]> {
  const machine = await testbed.machine();
  mkdirSync(machine.belayHome);
  writeFileSync(join(machine.belayHome, 'policy.yaml'), presetText('unattended') ?? '');
  const guarded = machine.argv(['mcp', 'wrap', '--', ...EVERYTHING]);
  const samples = new Samples();
  // Run 0 is a warm-up, which fills the compile cache and creates the guard's database and key.
  for (let run = 0; run <= runs; run++) {
    const bare = await launch(testbed, machine, EVERYTHING);
    const wrapped = await launch(testbed, machine, guarded);
    if (run > 0) {
      samples.add('an MCP server alone, to its first answered call', 'ms', bare.ms);
      samples.add('`mcp wrap`, to its first answered call', 'ms', wrapped.ms);
      for (let call = 0; call < CALLS; call++) {
        const [alone, through] = [await echo(bare.client), await echo(wrapped.client)];
        samples.add('an MCP server alone, each later call', 'ms', alone);
        samples.add('`mcp wrap`, added to each later call', 'ms', through - alone);
      }
    }
    await Promise.all([bare.client.close(), wrapped.client.close()]);
  }
  const [made, left] = [1 + runs * (1 + CALLS), (await receipts(machine)).length];
  if (left !== made) throw new Error(`${made} calls through the guard left ${left} receipts.`);
  return samples.figures();
}

async function launch(
  testbed: Testbed,
  { env, workspace }: Machine,
  [command = '', ...args]: readonly string[],
): Promise<{ client: Client; ms: number }> {
  const began = performance.now();
  const transport = testbed.own(new StdioClientTransport({ command, args, env, cwd: workspace, stderr: 'ignore' }));
  const client = await connect(transport);
  await echo(client);
  return { client, ms: performance.now() - began };
}

/** Times one call. The answer is checked because a denial would be fast too. */
async function echo(client: Client): Promise<number> {
  const began = performance.now();
  const answer = textOf(await client.callTool({ name: 'echo', arguments: { message: 'rope' } }));
  if (answer !== 'Echo: rope') throw new Error(`The server's answer did not come: ${answer}`);
  return performance.now() - began;
}
