// The commands that show and control belay on this machine: `status`, `engine` and `demo`.
import type { Command } from 'commander';
import { runOnAnyMachine } from './any-machine.ts';
import type { LazyAction } from './lazy-action.ts';

export function engineCommands(belay: Command, run: LazyAction): void {
  runOnAnyMachine(
    belay
      .command('status')
      .description('show the engine, the relay, what is running or waiting, and what is unsent')
      .option('--json', 'print JSON'),
    run,
    async () => (await import('../commands/status.ts')).status,
  );
  const engine = belay
    .command('engine')
    .description("check or stop this machine's engine (belay's background process)");
  engine
    .command('status')
    .description('show whether the engine is running')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('../commands/engine/status.ts')).engineStatus));
  engine
    .command('stop')
    .description('stop the engine and its running turns')
    .action(run(async () => (await import('../commands/engine/stop.ts')).engineStop));
  engine
    .command('run', { hidden: true })
    .action(run(async () => (await import('../commands/engine-run.ts')).engineRun));
  engine
    .command('bridge <call>', { hidden: true })
    .action(run(async () => (await import('../commands/engine/bridge.ts')).engineBridge));
  engine.command('askpass <prompt>', { hidden: true }).action(async (prompt: string) => {
    process.exitCode = await (await import('@belay/transports/ssh-askpass')).askpass(prompt);
  });
  belay
    .command('demo')
    .description('try belay with no API key: start a task, see it on the board, review it and apply it')
    .action(run(async () => (await import('../commands/demo/demo.ts')).demo));
}
