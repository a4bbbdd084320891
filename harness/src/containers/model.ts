// Controls the scripted model, which runs in the engine's container and listens only on that container's loopback.
import type { ModelRequest, Step } from '../model.ts';
import { PAUSE } from '../pausing-proxy.ts';
import type { Host } from './host.ts';

export const MODEL_PORT = 4010;

export class Model {
  readonly #host: Host;

  /** Starts the model and points the host's belay at it. The setting goes in config.toml, so ssh logins see it too. */
  static async start(host: Host, runtime = 'node'): Promise<Model> {
    const settings = `model = "scripted"\nmodel_url = "http://127.0.0.1:${MODEL_PORT}/v1"\n`;
    await Promise.all([
      host.spawn('model', `${runtime} /opt/model/server.mjs`, /listening/),
      host.run('umask 077; mkdir -p ~/.belay; printf %s "$TEXT" >~/.belay/config.toml', { env: { TEXT: settings } }),
    ]);
    return new Model(host);
  }

  private constructor(host: Host) {
    this.#host = host;
  }

  /** Scripts the turns whose message contains `prompt`. Calling it again during a turn replaces the remaining steps. */
  async script(prompt: string, steps: readonly Step[]): Promise<void> {
    // The whole chunk that contains a pause is held back, so give each character its own chunk.
    const exact = steps.map((step) => (step.text?.includes(PAUSE) ? { ...step, chunkSize: 1 } : step));
    await this.#post('script', { prompt, steps: exact });
  }

  /** Lets a reply continue past one pause, even if it has not reached that pause yet. */
  async resume(): Promise<void> {
    await this.#post('resume');
  }

  async requests(): Promise<ModelRequest[]> {
    return JSON.parse(await this.#post('requests'));
  }

  #post(path: string, body: object = {}): Promise<string> {
    const script = `curl --silent --show-error --fail --data-raw "$BODY" http://127.0.0.1:${MODEL_PORT}/${path}`;
    return this.#host.run(script, { env: { BODY: JSON.stringify(body) } });
  }
}
