/** Recording MindSpore. The other half is `recorder/graphstep_recorder/mindspore/`. */
import fs from 'node:fs';
import path from 'node:path';
import type { Framework } from '../framework';
import { LOG_LEVELS } from '../options';
import { explainEmptiness, explainFailure, NO_MARKS, OWN_CONFIG, refusal, SINKING, UNMARKED } from './diagnoses';
import { dumpConfig } from './dump-config';

export const mindspore: Framework = {
  name: 'MindSpore',
  module: 'mindspore',
  warnings: { sinking: SINKING, unmarked: UNMARKED, noMarks: NO_MARKS, ownConfig: OWN_CONFIG },
  refusal,
  explainFailure,
  explainEmptiness,

  check: (options) => void dumpConfig('/', options),

  prepare(scratch, options) {
    const { memoryReuse, steps = 'all' } = options;
    const contextFile = memoryReuse === undefined ? undefined : path.join(scratch, 'context.json');
    if (contextFile) fs.writeFileSync(contextFile, JSON.stringify({ sys: { mem_reuse: memoryReuse } }));
    // Each process fills in the path. The iterations have an end, past which the recorder files what is not to be dumped.
    return { dumpConfig: dumpConfig('/', { ...options, steps: steps.trim() === 'all' ? '0-' : steps }), contextFile };
  },

  environment(recording, { logLevel, saveGraphs, rdr }) {
    return {
      ...(logLevel && { GLOG_v: String(LOG_LEVELS.indexOf(logLevel)) }),
      ...(saveGraphs && { MS_DEV_SAVE_GRAPHS: '1', MS_DEV_SAVE_GRAPHS_PATH: path.join(recording, 'ir') }),
      ...(rdr && { MS_RDR_ENABLE: '1', MS_RDR_MODE: '1', MS_RDR_PATH: path.join(recording, 'rdr') }),
    };
  },
};
