/** Recording MindSpore. The other half is `recorder/graphstep_recorder/mindspore/`. */
import fs from 'node:fs';
import path from 'node:path';
import type { Framework } from '../framework';
import { LOG_LEVELS } from '../options';
import { explainEmptiness, explainFailure, SINKING, UNMARKED } from './diagnoses';
import { dumpConfig } from './dump-config';

export const mindspore: Framework = {
  name: 'MindSpore',
  module: 'mindspore',
  warnings: { sinking: SINKING, unmarked: UNMARKED },
  explainFailure,
  explainEmptiness,

  check: (options) => void dumpConfig('/', options),

  prepare(recording, scratch, options) {
    const write = (name: string, content: object) => {
      fs.writeFileSync(path.join(scratch, name), JSON.stringify(content));
      return path.join(scratch, name);
    };
    // MindSpore refuses most characters in the dump's path, but it follows a link.
    const link = path.join(scratch, 'dump');
    fs.symlinkSync(recording, link);
    const { memoryReuse } = options;
    return {
      folder: recording,
      dumpConfig: write('dump.json', dumpConfig(link, options)),
      contextFile: memoryReuse === undefined ? undefined : write('context.json', { sys: { mem_reuse: memoryReuse } }),
    };
  },

  environment(recording, { logLevel, saveGraphs, rdr }) {
    return {
      ...(logLevel && { GLOG_v: String(LOG_LEVELS.indexOf(logLevel)) }),
      ...(saveGraphs && { MS_DEV_SAVE_GRAPHS: '1', MS_DEV_SAVE_GRAPHS_PATH: path.join(recording, 'ir') }),
      ...(rdr && { MS_RDR_ENABLE: '1', MS_RDR_MODE: '1', MS_RDR_PATH: path.join(recording, 'rdr') }),
    };
  },
};
