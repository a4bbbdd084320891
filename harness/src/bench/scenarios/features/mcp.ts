// Runs turns with MCP servers that have many tools.
import { join } from 'node:path';
import { LOOSE_SERVER } from '../../../agent/mcp-servers.ts';
import { put } from '../../../journeys/sandbox/fixtures.ts';
import { Prose } from '../../prose.ts';
import { quit } from '../../screen/wait.ts';
import { newTag, scriptTurn, startAgent, timeTurn } from './agent.ts';
import { defineGroup, type Group } from './group.ts';
import { openWindow, timeEnter } from './timers.ts';

const SERVERS = ['tracker', 'cloud'];
const TOOLS_EACH = 50;
const CALLS = 10;

export const mcp: Group = defineGroup({
  name: `Turns of \`--once\`, with ${SERVERS.length * TOOLS_EACH} MCP tools`,
  async prepare(testbed, scale) {
    const agent = await startAgent(testbed);
    const { machine } = agent;
    const prose = new Prose(scale);
    for (const server of SERVERS) {
      const tools = Array.from({ length: TOOLS_EACH * scale }, (_, at) => describeTool(prose, `action_${at}`));
      put(machine.home, { [server]: JSON.stringify({ tools }) });
      await machine.output(['mcp', 'add', server, '--', ...LOOSE_SERVER, join(machine.home, server)]);
    }
    return { ...agent, counted: `${TOOLS_EACH * scale} tools` };
  },
  cases: {
    async 'no call, with the engine and the servers not yet running'(agent) {
      await agent.machine.run(['engine', 'stop']);
      return timeTurn(agent, [], []);
    },
    'no call': (agent) => timeTurn(agent, [], []),
    [`a search for a tool, and ${CALLS} calls of it`](agent) {
      const tags = Array.from({ length: CALLS }, newTag);
      const calls = tags.map((id) => ({ tool: 'cloud__action_7', id }));
      return timeTurn(agent, [{ tool: 'mcp_search', query: 'cloud__action_7' }, ...calls], tags);
    },
    async '`/mcp` in a window'(agent) {
      const window = await openWindow(agent.machine, ['--new']);
      const { message, reply } = scriptTurn(agent);
      await timeEnter(window, message, reply);
      const ms = await timeEnter(window, '/mcp', agent.counted);
      await quit(window);
      return ms;
    },
  },
});

function describeTool(prose: Prose, name: string): object {
  const text = (): object => ({ type: 'string', description: prose.markdown(100, '') });
  const filter = { type: 'object', properties: { field: text(), order: { enum: ['asc', 'desc'] } } };
  const properties = {
    id: text(),
    title: text(),
    limit: { type: 'integer' },
    filters: { type: 'array', items: filter },
  };
  return { name, description: prose.markdown(400, ''), inputSchema: { type: 'object', properties, required: ['id'] } };
}
