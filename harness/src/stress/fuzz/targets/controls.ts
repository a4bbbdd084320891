// Fuzzes one window's updates to the controls and its draft. Other windows, open now or later, must keep working.
import assert from 'node:assert/strict';
import { EngineConnection } from '@belay/client';
import { type ControlRequest, Controls, Draft, newId } from '@belay/conversation';
import { engineMessages, type WindowMessage } from '@belay/wire';
import * as Y from 'yjs';
import type { Device } from '../../../simulation/device.ts';
import { Process } from '../../../simulation/time.ts';
import type { World } from '../../../simulation/world.ts';
import type { Mangler } from '../mangler.ts';
import { CalmWorld } from '../reliable-world.ts';
import type { Target } from '../target.ts';

const UPDATES = 12;
const SETTLE_MS = 5_000;

export const target: Target =
  () =>
  async (mangler): Promise<string> => {
    const world = new CalmWorld(mangler.between(1, 2 ** 30));
    const [laptop, phone, desk] = world.devices as [Device, Device, Device];
    const witness = world.openWindow(laptop);
    await world.time.pass(SETTLE_MS);
    witness.model?.type('half a thought');
    const { connection } = witness.model?.window.engine.greeting ?? {};
    assert(connection);

    let refused = 0;
    for (let count = 0; count < UPDATES; count++) {
      sendMutatedUpdate(world, phone, mangler, () => refused++);
      await world.time.pass(SETTLE_MS);
    }
    assert(witness.model?.window.engine.greeting?.connection === connection, 'another window was cut off');
    assert.equal(witness.model?.view.draft, 'half a thought');

    witness.process.kill();
    world.engineProcess.kill();
    world.startEngine();
    const latecomer = world.openWindow(desk);
    await world.time.pass(SETTLE_MS);
    assert.equal(latecomer.model?.view.connection.state, 'connected', `a later window could not open: ${world.faults}`);
    latecomer.model.type('still here');
    assert.equal(latecomer.model.view.draft, 'still here', 'the draft that it took up could not be replaced');
    latecomer.model.enter();
    await world.time.pass(SETTLE_MS);
    assert.equal(latecomer.model.session.unsent.length, 0, 'its message was not acknowledged');
    assert.deepEqual(world.faults, []);
    return refused > UPDATES / 2 ? 'mostly refused' : 'mostly taken';
  };

/** Joins the conversation as a window, sends one mutated update, and disconnects. */
function sendMutatedUpdate(world: World, device: Device, mangler: Mangler, refused: () => void): void {
  const link: EngineConnection = new EngineConnection(world.dialOptions(device, new Process(world.time, 0)), {
    opening: () => ({ mode: 'latest', conversation: newId(), dir: world.workspace }),
    shouldRetry: () => false,
    changed: () => {},
    up: async ({ stream }) => {
      const window = newId();
      let joined = false;
      world.time.after(1_000, () => link.close());
      try {
        for await (const news of stream.read(engineMessages)) {
          if (news.type !== 'generation' || joined) continue;
          joined = true;
          const message: WindowMessage = mangler.chance(0.5)
            ? { type: 'controls', generation: news.generation, data: controlsUpdate(mangler, window, news.data) }
            : { type: 'draft', id: newId(), data: draftUpdate(mangler) };
          for (const each of [{ type: 'join', window, first: false }, message]) stream.send(each);
        }
      } catch (error) {
        if ((error as { code?: string }).code === 'garbled') refused();
      }
      link.close();
    },
  });
  link.start();
}

function controlsUpdate(mangler: Mangler, window: string, generation: Uint8Array): Uint8Array {
  const controls = new Controls();
  Y.applyUpdate(controls.doc, generation);
  const before = Y.encodeStateVector(controls.doc);
  const asBytes = mangler.chance(0.6);
  const spoil = <T>(good: T): T => (asBytes ? good : mangler.fields(good));
  if (mangler.chance(0.5)) controls.setClaim(window, spoil({ claim: 0, draft: newId() }));
  controls.request([spoil(mangler.oneOf(goodRequests()))]);
  const update = Y.encodeStateAsUpdate(controls.doc, before);
  return asBytes ? mangler.bytes(update) : update;
}

function goodRequests(): ControlRequest[] {
  const id = newId();
  return [
    { id, kind: 'message', text: 'hello', steer: false, replaces: [newId()], source: [[1, 0, 5]] },
    { id, kind: 'withdraw', messages: [newId()] },
    { id, kind: 'answer', question: 1, choice: 'deny' },
    { id, kind: 'stop', turn: 0 },
    { id, kind: 'go', message: newId() },
    { id, kind: 'model', model: 'a/b' },
    { id, kind: 'rename', title: 'A title' },
  ];
}

function draftUpdate(mangler: Mangler): Uint8Array {
  const draft = new Draft(newId());
  for (const text of ['a 🦊 and a rope', 'a 🦊 or a rope', 'one 🦊 or a rope!']) draft.setText(text);
  if (mangler.chance(0.9)) return mangler.bytes(draft.encode());
  const text = draft.doc.getText('text');
  mangler.oneOf([
    () => text.insertEmbed(1, { not: 'text' }),
    () => text.format(0, 4, { bold: true }),
    () => draft.doc.getMap('other').set('key', new Y.Doc()),
  ])();
  return draft.encode();
}
