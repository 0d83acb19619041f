/** Keeps breakpoints and the client up to date as the sources are edited. */
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../analyzer/common/errors';
import { localPath } from '../client';
import type { SessionParts } from '../feature';
import type { CustomHandlers } from '../../protocol/adapter';
import { recordedCommand } from './command';
import type { EditedFile } from '../../protocol/adapter/edits';

export class Edits {
  private told: readonly EditedFile[] = [];

  constructor(private readonly session: SessionParts) {}

  handlers(): CustomHandlers {
    const { client, target, execution } = this.session;
    return {
      'graphstep/setText': ({ file, text }) => {
        if (typeof file !== 'string' || typeof (text ?? '') !== 'string')
          throw new UserError('Give a "file" and its "text".');
        const path = localPath(file);
        target.texts.set(path, text ?? undefined);
        this.follow([path]);
      },
      'graphstep/follow': ({ ranges }) => ranges.map((range) => target.program.follow(range)),
      'graphstep/source': ({ file }) => client.source(localPath(file)),
      'graphstep/repeatStop': ({ file }) => {
        const place = target.isOpen ? target.replay.stop.position.moment.visit?.location : undefined;
        const isMeant = file === undefined || localPath(file) === place?.file;
        return { line: place && isMeant && execution.repeatStop() ? place.line : undefined };
      },
      'graphstep/recordedCommand': () => recordedCommand(target.program),
    };
  }

  /** Follows what has been saved since the last look. */
  poll(): void {
    this.follow(this.session.target.texts.poll());
  }

  /** Tells the client which lines are not replayed, if that is news. */
  report(isNews = false): void {
    const { client, target } = this.session;
    const files = target.program.sources().flatMap(({ localPath: file, changedLines, editedLines: lines = [] }) => {
      return file && changedLines.length + lines.length > 0 ? { file, lines } : [];
    });
    if (isNews || !isDeepStrictEqual(files, this.told)) client.emit('graphstep/edited', { files: (this.told = files) });
  }

  private follow(paths: readonly string[]): void {
    const { client, target, breakpoints } = this.session;
    if (paths.length === 0 || !target.isOpen) return;
    if (!target.program.sources().some(({ localPath: file = '' }) => paths.includes(file))) return;
    target.compareAnew();
    breakpoints.rebind();
    this.report(true);
    // VS Code would put the cursor back on the stop while the user types, so the extension chooses the time.
    if (!client.isEditor) client.emit('invalidated', { areas: ['stacks'] });
  }
}
