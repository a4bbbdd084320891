// A program running in tmux inside a container, driven by `send-keys` and read by `capture-pane`.
import { basename } from 'node:path';
import { containsText, until } from '../until.ts';

/** The part of a `Host` that a window needs. */
interface Shell {
  readonly name: string;
  run(script: string, options?: { readonly env: Record<string, string> }): Promise<string>;
  read(path: string): Promise<string | undefined>;
}

export class TmuxWindow {
  readonly name: string;
  readonly #host: Shell;

  /** A wrapper shell saves the exit status, because tmux 3.3 can miss a pane's SIGCHLD and never record it. */
  static async open(host: Shell, name: string, command: string): Promise<TmuxWindow> {
    const program = `sh -c 'echo $$ >/tmp/${name}.pid; eval "exec $COMMAND" 2>&1'`;
    const PANE = `exec 2>/dev/null; ${program}; echo $? >/tmp/${name}.status`;
    const script = `tmux -u new-session -d -s ${name} -x 120 -y 40 -e "COMMAND=$COMMAND" "$PANE"`;
    await host.run(script, { env: { COMMAND: command, PANE } });
    return new TmuxWindow(host, name);
  }

  private constructor(host: Shell, name: string) {
    this.name = name;
    this.#host = host;
  }

  /** The scrollback and the screen. */
  async text(): Promise<string> {
    return (await this.#host.run(`tmux capture-pane -t ${this.name} -p -J -S -`)).replace(/ +$/gm, '').trimEnd();
  }

  async type(text: string): Promise<void> {
    await this.#host.run(`tmux send-keys -t ${this.name} -l -- "$TEXT"`, { env: { TEXT: text } });
  }

  /** Takes tmux's name for a key, such as `Enter` or `C-d`. */
  async press(key: string): Promise<void> {
    await this.#host.run(`tmux send-keys -t ${this.name} ${key}`);
  }

  /** Types into an empty composer, and waits until the text appears there. */
  async draft(text: string): Promise<void> {
    await this.type(text);
    await this.shows(`› ${text}`);
  }

  async send(message: string): Promise<void> {
    await this.draft(message);
    await this.press('Enter');
  }

  /** Attaches one of the host's files to the next message. */
  async attach(path: string): Promise<void> {
    await this.send(`/attach ${path}`);
    await this.loses('› /attach');
    await this.shows(basename(path));
  }

  /** Waits until the question on screen accepts keys, and answers yes. */
  async allow(): Promise<void> {
    await this.shows('press a key');
    await this.type('y');
    await this.loses('allow (y)');
  }

  /** Resolves with the text that matched. */
  shows(wanted: string | RegExp): Promise<string> {
    return this.#until((text) => containsText(text, wanted), `${wanted} on`);
  }

  loses(unwanted: string | RegExp): Promise<string> {
    return this.#until((text) => !containsText(text, unwanted), `${unwanted} to leave`);
  }

  /** Waits for the program to exit, and resolves with its status. */
  async exited(): Promise<number> {
    const status = (): Promise<string | undefined> => this.#host.read(`/tmp/${this.name}.status`);
    return Number(await until(status, () => `${this.name} on ${this.#host.name} to exit`));
  }

  async kill(): Promise<void> {
    await this.#host.run(`kill -KILL $(cat /tmp/${this.name}.pid)`);
    await this.exited();
  }

  async #until(holds: (text: string) => boolean, wanted: string): Promise<string> {
    let text = '';
    await until(
      async () => {
        text = await this.text();
        return holds(text);
      },
      () => `${wanted} ${this.name} of ${this.#host.name}:\n${text}`,
    );
    return text;
  }
}
