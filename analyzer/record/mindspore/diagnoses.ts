/** Says why MindSpore left no recording, or ended early, and what to change. */
import path from 'node:path';
import { namesIn } from '../../common/read-file';
import type { Observations } from '../framework';
import type { RecordOptions } from '../options';

export const SINKING =
  'The script sinks its dataset. That prevents dumps on GPU, fails on CPU, and on Ascend runs many batches as one ' +
  'step. Pass dataset_sink_mode=False to Model.train, or call the step function without mindspore.data_sink.';

export const UNMARKED =
  "%s. It is compiled without Graphstep's marks, so its lines and values are inferred, and some will be missing. " +
  'The training is not affected.';

export const NO_MARKS =
  "MindSpore %s cannot take Graphstep's marks, so lines and values are inferred, and some will be missing. 2.7 and later can.";

export const OWN_CONFIG = "The script's own MINDSPORE_DUMP_CONFIG is ignored: the dump goes into the recording.";

const NO_GRAPH =
  'Stopped because MindSpore ran the first step and dumped no graph, as it does with the GE backend. That is the default ' +
  'on some Ascend chips. Choose the other backend, with @mindspore.jit(backend="ms_backend") or with ' +
  'mindspore.set_context(jit_config={"jit_level": "O0"}).';

const NOTHING_COMPILED =
  'Nothing was compiled, so nothing was recorded: MindSpore dumps only compiled code. Add ' +
  'mindspore.set_context(mode=mindspore.GRAPH_MODE), or put @mindspore.jit on the training step. ' +
  'To record it as it is, add --eager, or "eager": true in launch.json.';

const COMPLEX =
  'MindSpore cannot dump a graph that holds a complex tensor, whichever operators are chosen. Move the complex ' +
  'arithmetic out of the compiled code, or carry its real and imaginary parts as two tensors. Or use Debug Eagerly.';

const NO_STATISTICS =
  'Only GPU and Ascend can record statistics alone. On CPU, record tensors and limit the steps that are kept: ' +
  'the statistics of all the others stay.';

/** Graphs are written as they are compiled, whichever steps and operators are chosen. */
export function refusal(recording: string, device: string): string | undefined {
  const hasGraph = (rank: string) => namesIn(path.join(recording, rank, 'graphs')).length > 0;
  return device === 'Ascend' && !namesIn(recording).some(hasGraph) ? NO_GRAPH : undefined;
}

export function explainFailure(traceback: string): string | undefined {
  if (traceback.includes('Unexpected type Complex')) return COMPLEX;
  if (traceback.includes('storing statistic dump is only supported on')) return NO_STATISTICS;
  if (traceback.includes('Data sinking supports')) return SINKING;
  return undefined;
}

export function explainEmptiness(seen: Observations, options: RecordOptions, exitCode: number): string | undefined {
  if (seen.warnings.has('sinking')) return `Nothing was recorded. ${SINKING}`;
  if (exitCode !== 0) return undefined;
  if (!seen.compiled) return NOTHING_COMPILED;
  const { steps, operators = [], cells = [] } = options;
  const names = [...operators, ...cells];
  const causes = [
    steps && `none of the steps ${steps} was among them`,
    names.length > 0 && `no operator matched ${names.join(', ')}`,
  ].filter(Boolean);
  const cause = causes.length > 0 ? causes.join(', or ') : 'the compiled code launched no operator';
  const hint = cells.length > 0 ? ' Cells can be chosen in GRAPH_MODE only: @jit does not record them.' : '';
  return `Nothing was recorded. The script ran ${seen.steps} steps, counted from 0, and ${cause}.${hint}`;
}
