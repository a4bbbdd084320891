// `belay watch`: a guest's window. The machine that it shows does not become one of this device's machines.
import { createGuestOptions } from '@belay/client';
import { ViewModel } from '@belay/client/view-model';
import { acceptInvitation, findGuestTransport, type GuestOptions, readShareLink } from '@belay/relay/guest';
import { createTerminal } from '@belay/terminal';
import { deviceName } from '@belay/transports/local';
import { guestNetwork } from '@belay/transports/relay';
import { final, guestRefusals, type Transport } from '@belay/wire';
import { retryMistypedCode } from '../connect/by-name.ts';
import type { Context } from '../context.ts';
import { Input } from '../input.ts';
import { isTerminal } from '../needs-terminal.ts';
import { remark } from '../output.ts';
import { useTerminal } from '../window.ts';

export async function watch(context: Context, typed: string, { name }: { readonly name?: string }): Promise<number> {
  const link = readShareLink(typed);
  if (!isTerminal()) throw final('usage', 'Watching needs a terminal: run this in one, or open the link in a browser.');
  return useTerminal(context.home, async (store) => {
    const options = { ...guestNetwork(), link, store };
    const known = await findGuestTransport(options);
    if (known && name !== undefined) remark('--name counts only when the code is entered, so your name is as it was.');
    const transport = known ?? (await join(options, name ?? deviceName()));
    const terminal = createTerminal();
    const model = await ViewModel.open(createGuestOptions(context.dialOptions(transport), link.conversation));
    await terminal.run(model).finally(() => model.close());
    const sentence = model.view.ended?.sentence;
    remark(sentence ?? 'The same command comes back to it, with no code, until the share ends.');
    return sentence ? 1 : 0;
  });
}

function join(options: GuestOptions, name: string): Promise<Transport> {
  const input = new Input();
  const askCode = async (): Promise<string> => {
    const code = await input.line('The code that came with the link: ');
    if (code === undefined) throw guestRefusals.needsCode();
    return code;
  };
  return retryMistypedCode(() => acceptInvitation(options, name, askCode));
}
