// The benchmark's command: `nx run harness:bench -- [SCENARIO]... [--peers]`.
import { join } from 'node:path';
import { messageOf } from '@belay/wire';
import { parseArguments, type RunOptions, type Scenarios, usage } from './arguments.ts';
import { ROOT } from './cache.ts';
import { isRerun, rerun } from './firewall.ts';
import { installBelay, installPeers } from './install.ts';
import { publish } from './results/publish.ts';
import { loadResults } from './results/result.ts';
import { runScenarios } from './run.ts';
import { board } from './scenarios/board.ts';
import { browser } from './scenarios/browser.ts';
import { checkpoints } from './scenarios/checkpoints.ts';
import { commands } from './scenarios/commands.ts';
import { conversations, windows } from './scenarios/engine-load.ts';
import { fanOut } from './scenarios/fan-out.ts';
import { features } from './scenarios/features/features.ts';
import { flood } from './scenarios/flood.ts';
import { folder } from './scenarios/folder.ts';
import { guard } from './scenarios/guard.ts';
import { handOff } from './scenarios/hand-off.ts';
import { heavyDay } from './scenarios/heavy-day.ts';
import { highLatency } from './scenarios/high-latency.ts';
import { idle } from './scenarios/idle.ts';
import { largeDownload, largeUpload } from './scenarios/large-file.ts';
import { machines } from './scenarios/machines.ts';
import { memory } from './scenarios/memory.ts';
import { move } from './scenarios/move.ts';
import { noteInbox, noteSend } from './scenarios/notes.ts';
import { open } from './scenarios/open.ts';
import { outage } from './scenarios/outage.ts';
import { ports } from './scenarios/ports.ts';
import { reset } from './scenarios/reset.ts';
import { review } from './scenarios/review.ts';
import { sandbox } from './scenarios/sandbox.ts';
import { search } from './scenarios/search.ts';
import { ssh } from './scenarios/ssh.ts';
import { steps } from './scenarios/steps.ts';
import { stream } from './scenarios/stream.ts';
import { highLatencyTransfer, transfer } from './scenarios/transfer.ts';

const SCENARIOS: Scenarios = {
  open,
  far: highLatency,
  ssh,
  stream,
  memory,
  finding: search,
  flood,
  reset,
  outage,
  'fan-out': fanOut,
  windows,
  conversations,
  machines,
  board,
  commands,
  'hand-off': handOff,
  attach: largeUpload,
  fetch: largeDownload,
  transfer,
  'transfer-far': highLatencyTransfer,
  move,
  ports,
  folder,
  guard,
  'link-send': noteSend,
  'link-inbox': noteInbox,
  browser,
  review,
  checkpoints,
  sandbox,
  steps,
  features,
  idle,
  'heavy-day': heavyDay,
};

async function main(): Promise<number> {
  let options: RunOptions;
  try {
    options = parseArguments(SCENARIOS);
  } catch (error) {
    console.error(`${messageOf(error)}\n\n${usage(SCENARIOS)}`);
    return 2;
  }
  if (isRerun()) return runScenarios(options);
  if (options.peers) await installPeers();
  const status = await rerun({ BELAY_BUNDLE: process.env.BELAY_BUNDLE ?? (await installBelay()) });
  if (options.publish) console.log(publish(join(ROOT, 'docs'), Object.keys(SCENARIOS), loadResults('published')));
  return status;
}

process.exit(await main());
