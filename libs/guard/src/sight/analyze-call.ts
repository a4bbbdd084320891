// Analyzes a call according to its kind of action.
import type { Call } from '../call.ts';
import { seeArguments } from './arguments.ts';
import { seeCommand } from './command.ts';
import { Sight, seePath } from './sight.ts';

export function sightOf({ action, place }: Call): Sight {
  const sight = new Sight(place);
  switch (action.kind) {
    case 'read':
    case 'write':
      sight.paths.push(seePath(action.path, action.kind));
      break;
    case 'run':
      sight.texts.push(action.command);
      seeCommand(sight, action.command, place.workspace);
      break;
    case 'start':
      if (action.command) seeCommand(sight, action.command, place.workspace);
      if (action.url) sight.hosts.add(action.url);
      break;
    case 'external':
      seeArguments(sight, action.name, action.args);
  }
  return sight;
}
