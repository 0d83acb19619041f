import { OPEN_PLACE } from '../../protocol/language';
import type { Commands } from '../editor';
import { assessmentCommands } from './assessment';
import { errorCommands } from './errors';
import { irCommands } from './ir';
import { openPlace } from './report';
import type { Server } from './server';

export const languageCommands = (server: Server): Commands => ({
  [OPEN_PLACE]: openPlace,
  ...assessmentCommands(server),
  ...errorCommands(server),
  ...irCommands(server),
});
