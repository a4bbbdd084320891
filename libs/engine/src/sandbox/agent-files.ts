// Works out how to keep belay's own files, and the policies' forbidden ones, from an outside agent's process.
import type { AgentNeeds, AgentPlace, HiddenFiles } from '@belay/agent';
import { listPolicyFiles, type Policy } from '@belay/guard';
import type { Environment } from '@belay/home';
import type { FileHider } from '@belay/sandbox';
import { contains, trustedPath, type WorkspaceRoots } from '@belay/workspace';
import type { EngineOptions } from '../options.ts';
import { buildPathRules, type PolicyView } from './build-profile.ts';

type HidingOptions = Pick<EngineOptions, 'sandbox' | 'home'>;

export class AgentFiles {
  readonly #options: HidingOptions;
  #hider: FileHider | undefined;

  constructor(options: HidingOptions) {
    this.#options = options;
  }

  async hide(guard: PolicyView, settings: Environment, needs: AgentNeeds): Promise<HiddenFiles | undefined> {
    const { sandbox, home } = this.#options;
    const [rules, roots] = [buildPathRules(guard), guard.getRoots('run')];
    const whyNot = /^off$/i.test(settings.BELAY_SANDBOX ?? '') ? 'the sandbox is off' : undefined;
    if (!sandbox || (whyNot && !rules.judge)) return undefined;
    this.#hider ??= new (await sandbox.load()).FileHider();
    const path = trustedPath(settings, roots.workspace);
    const policyFiles = listPolicyFiles(guard.policies);
    // A fork reads its attachments from the folders of the conversations that it came from.
    const attached = guard.getRoots('read').added;
    const rulesByPolicy = sortOwnFirst(guard.policies, roots.workspace).map((policy) =>
      buildPathRules({ policies: [policy], getRoots: () => roots }),
    );
    const place = { roots, home, attached, path };
    const hiding = await this.#hider.plan({ ...needs, ...place, rules, rulesByPolicy, policyFiles, whyNot });
    if (hiding.wrapper.length > 0) await sandbox.serveGuard?.(roots.workspace, settings);
    return hiding;
  }
}

function sortOwnFirst(policies: readonly Policy[], workspace: string): Policy[] {
  const rank = ({ scope, path }: Policy): number =>
    scope === 'machine' ? 0 : scope === 'settings' && !contains(workspace, path) ? 1 : 2;
  return policies.toSorted((a, b) => rank(a) - rank(b));
}

/** A place for an agent that is started only to be asked something. Even then it may run a repository's programs. */
export function createAgentPlace(
  options: HidingOptions & Pick<EngineOptions, 'guard' | 'userHome' | 'settings'>,
  workspace: string,
  environment: () => Environment | undefined,
): AgentPlace {
  const { guard, home, userHome } = options;
  const settings = (): Environment => options.settings(environment());
  const getRoots = (): WorkspaceRoots => ({ workspace, folder: workspace, belayHome: home.root, userHome, added: [] });
  async function hideFiles(needs: AgentNeeds): Promise<HiddenFiles | undefined> {
    const policies = await guard.policies(workspace, environment());
    return new AgentFiles(options).hide({ policies, getRoots }, settings(), needs);
  }
  return { workspace, settings, environment, hideFiles };
}
