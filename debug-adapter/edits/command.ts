/** How to make a recording again. */
import { readManifest } from '../../analyzer/open';
import { isWithin } from '../../analyzer/common/paths';
import type { Program } from '../../analyzer/source';
import { fileBehind } from '../../analyzer/source/edits/as-it-ran';
import type { BodyOf } from '../../protocol/adapter';

/** A recording is untrusted, so a script that lies inside it is never offered. */
export function recordedCommand(program: Program): BodyOf<'graphstep/recordedCommand'> {
  const { root, recording } = program.run;
  const manifest = recording && readManifest(root);
  const script = manifest && program.placeOf({ file: manifest.program, line: 1, library: false }).file;
  const own = script && fileBehind(script);
  if (!manifest || manifest.command || !own || isWithin(root, own) || program.linesOf(own).length === 0)
    return undefined;
  const args = [manifest.args].flat().filter((arg) => typeof arg === 'string');
  const cwd = own === manifest.program ? manifest.cwd : undefined;
  if (typeof manifest.module !== 'string') return { program: own, args, cwd };
  return cwd === undefined ? undefined : { program: own, module: manifest.module, args, cwd };
}
