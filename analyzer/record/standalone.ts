/** Writes a recorder for hosts that have Python and no Graphstep. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf, UserError } from '../common/errors';
import { namesIn } from '../common/read-file';
import { FORMAT_VERSION } from '../open';
import { settingsOf } from './command';
import { DEFAULT_RESERVE_MB } from './disk';
import { FRAMEWORKS, WORDS } from './frameworks';
import type { RecordOptions } from './options';
import { recorderFile } from './python';

const SETTINGS_FILE = 'graphstep-settings.json';
const PARTS = ['startup', 'graphstep_recorder'];

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Both folders are absolute. Returns the lines of a shell that switch it on. Throws a `UserError` if it cannot. */
export function writeRecorder(folder: string, out: string, options: RecordOptions): string[] {
  for (const framework of FRAMEWORKS) framework.check(options);
  const names = namesIn(folder);
  if (names.length > 0 && !names.includes(SETTINGS_FILE)) {
    throw new UserError(`Cannot write the recorder into ${folder}: it holds other files.`);
  }
  if (folder.includes(path.delimiter)) throw new UserError(`PYTHONPATH cannot name ${folder}, which has a colon.`);
  if (namesIn(out).length > 0 || out === folder) throw new UserError(`Cannot record into ${out}: it is not empty.`);
  const own = { formatVersion: FORMAT_VERSION, minFreeMb: options.minFreeMb ?? DEFAULT_RESERVE_MB, words: WORDS };
  try {
    for (const part of PARTS) {
      fs.rmSync(path.join(folder, part), { recursive: true, force: true });
      fs.cpSync(recorderFile(part), path.join(folder, part), {
        recursive: true,
        filter: (file) => !file.endsWith('__pycache__'),
      });
    }
    fs.writeFileSync(
      path.join(folder, SETTINGS_FILE),
      JSON.stringify({ ...settingsOf(out, folder, options), ...own }, null, 2),
    );
  } catch (error) {
    throw new UserError(`Cannot write the recorder into ${folder}: ${causeOf(error)}.`);
  }
  return [
    `export PYTHONPATH=${quoted(path.join(folder, 'startup'))}"\${PYTHONPATH:+:$PYTHONPATH}"`,
    `export GRAPHSTEP_RECORDER=${quoted(path.join(folder, SETTINGS_FILE))}`,
    `export GRAPHSTEP_OUT=${quoted(out)}`,
  ];
}
