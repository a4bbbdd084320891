// `belay board`: live in a terminal, and otherwise printed once.
import { ago } from '@belay/client';
import {
  type BoardRow,
  type ConversationList,
  findQuestion,
  formatAbsence,
  formatPlace,
  formatState,
  listDistinct,
  listRows,
} from '@belay/client/board';
import { describeQuestion } from '@belay/conversation';
import { SqliteDeviceStore } from '@belay/files';
import { Machines } from '../board/machines.ts';
import { startWithBoard } from '../board/windows-and-board.ts';
import type { DestinationFlags } from '../connect/destination.ts';
import type { Context } from '../context.ts';
import { isTerminal } from '../needs-terminal.ts';
import { formatTable, print, printJson, remark, shortenId } from '../output.ts';

/** A machine that has neither answered nor failed by then is printed as last known. */
const ANSWER_MS = 8_000;

export async function board(context: Context, flags: DestinationFlags & { readonly json?: boolean }): Promise<number> {
  const only = (flags.host ?? flags.at ?? flags.relay) === undefined ? undefined : flags;
  if (!flags.json && isTerminal()) return startWithBoard(context, only);
  const store = new SqliteDeviceStore(context.home);
  const machines = new Machines(context, store);
  try {
    await (only ? machines.addNamed(only) : machines.addKnown({ withLocal: true }));
    await Promise.all(machines.lists.map((list) => list.open()));
    machines.dialAll();
    await waitForAnswers(machines);
    await Promise.all(machines.lists.map((list) => list.recount()));
    const rows = listRows(machines.lists, Date.now());
    const lists = listDistinct(machines.lists);
    if (flags.json) {
      printJson({ conversations: rows.map((row) => describeRow(row, machines)), machines: lists.map(describeMachine) });
    } else printTable(rows, lists);
    return 0;
  } finally {
    await machines.close();
    store.close();
  }
}

function waitForAnswers(machines: Machines): Promise<void> {
  return new Promise((resolve) => {
    const check = (): unknown => machines.lists.every(({ isLive, why }) => isLive || why) && resolve();
    machines.subscribe(check);
    setTimeout(resolve, ANSWER_MS).unref();
    check();
  });
}

function describeRow(row: BoardRow, machines: Machines): object {
  const { id, list, title, state, workspace, checkout, doing, at, lines, cost } = row;
  const question = findQuestion(row);
  const { host, at: relayName } = machines.flagsOf(list);
  return {
    id,
    machine: list.name,
    title,
    state,
    question: question ? describeQuestion(question) : null,
    questionId: question?.id,
    fields: question?.fields,
    progress: row.progress,
    movedTo: row.moved?.machine,
    live: list.isLive,
    host,
    at: relayName,
    workspace,
    branch: checkout?.branch,
    doing,
    since: at,
    lines,
    cost,
  };
}

const describeMachine = ({ name, isLive, knownAt, why }: ConversationList): object =>
  isLive ? { name, live: true } : { name, live: false, knownAt, why };

function printTable(rows: readonly BoardRow[], lists: readonly ConversationList[]): void {
  for (const list of lists) if (!list.isLive) remark(`${list.name}: ${formatAbsence(list, Date.now())}`);
  const toCells = (row: BoardRow): string[] => {
    return [shortenId(row.id), formatState(row, row.list.isLive), ago(row.at), formatPlace(row), row.title];
  };
  if (rows.length > 0) print(formatTable(rows.map(toCells)));
  else remark('There are no conversations yet: `belay start TEXT` starts one.');
}
