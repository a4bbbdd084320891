// `--at`: connects to a machine through its relay, and pairs this device first if needed.
import type { DialOptions } from '@belay/client';
import type { Home } from '@belay/home';
import { isMachineName } from '@belay/secure/name';
import { deviceName } from '@belay/transports/local';
import {
  findMachine,
  forgetPairing,
  type Keys,
  loadKeys,
  type Machine,
  pair,
  relayOf,
  relayTransport,
  relayUrl,
  saveMachine,
} from '@belay/transports/relay';
import {
  didYouMean,
  machineRefusals,
  noteRefusals,
  type PipeListener,
  Refusal,
  relayRefusals,
  systemClock,
} from '@belay/wire';
import type { Context } from '../context.ts';
import type { Input } from '../input.ts';
import { remark } from '../output.ts';
import { findNamedMachine, listNamedMachines, normalizeName } from './machine-names.ts';

/** The machine itself sent these refusals because it does not know this device, so the next `--at` asks for a code. */
const UNKNOWN_DEVICE_CODES = ['revoked', 'not-paired'];
const MISTYPED_CODES = ['malformed-code', 'wrong-code'];
const MAX_ATTEMPTS = 3;

/** Turns the user's name for a machine into the one that its relay knows. */
export function resolveMachineName(home: Home, typed: string): string {
  const named = findNamedMachine(home, typed);
  if (named?.via === 'ssh') throw machineRefusals.notByRelay(named.name, named.address);
  const name = named?.address ?? normalizeName(typed);
  if (isMachineName(name)) return name;
  const names = listNamedMachines(home).flatMap((each) => (each.via === 'relay' ? [each.name] : []));
  const suggestion = didYouMean(name, names);
  throw suggestion ? machineRefusals.unknown(typed, suggestion) : relayRefusals.badMachineName();
}

/**
 * A device keeps using the relay that it paired through, unless `--relay` gives another. Without `input` there is no
 * way to get a pairing code, so the device must be paired already.
 */
export async function connectByName(
  context: Context,
  name: string,
  relayFlag: string | undefined,
  input: Input | undefined,
): Promise<DialOptions & { readonly paired: boolean }> {
  const home = context.home.root;
  const known = findMachine(home, name);
  if (!known && !input) throw noteRefusals.notPaired(name);
  const relay = relayUrl(relayFlag ?? relayOf(home, name) ?? context.settings().BELAY_RELAY ?? '');
  const keys = await loadKeys(home);
  const machine = known ? { ...known, relay } : await pairWith(name, relay, keys, input);
  let saved = known?.relay === relay;
  const save = (): void => {
    if (!saved) saveMachine(home, machine);
    saved = true;
  };
  if (known) input?.skipPairingCode();
  else save();

  const transport = relayTransport({ machine, keys, clock: systemClock });
  const watched = (listener: PipeListener): PipeListener => ({
    ...listener,
    frame: (frame) => {
      listener.frame(frame);
      save();
    },
    ended: (why) => {
      try {
        if (UNKNOWN_DEVICE_CODES.includes(why.code)) forgetPairing(home, machine);
      } catch {
        // If the disk is full the pairing stays, and the machine refuses it again next time.
      }
      listener.ended(why);
    },
  });
  const dialOptions = context.dialOptions({ ...transport, dial: (listener) => transport.dial(watched(listener)) });
  return { ...dialOptions, paired: !known };
}

async function pairWith(name: string, relay: string, keys: Keys, input: Input | undefined): Promise<Machine> {
  const askCode = async (): Promise<string> => {
    const code = await input?.line(`Pairing code from ${name}: `);
    if (code === undefined) throw relayRefusals.notPaired(name);
    return code;
  };
  const machine = await retryMistypedCode(() => pair({ relay, name, keys, deviceName: deviceName(), askCode }));
  remark(`Paired with ${name}.`);
  return machine;
}

export async function retryMistypedCode<T>(attempt: () => Promise<T>): Promise<T> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await attempt();
    } catch (error) {
      const again = error instanceof Refusal && MISTYPED_CODES.includes(error.code) && process.stdin.isTTY;
      if (!again || attempts === MAX_ATTEMPTS) throw error;
      remark(error.message);
    }
  }
}
