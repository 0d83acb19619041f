/** Watchpoints: conditions on tensors, tested on a value, a line's operators, a step or a whole run. */
export { sortHits } from './finding';
export { checkLaunches, checkStep, checkValue, type Hit, type Report, type Unchecked } from './check';
export { type Preset, PRESETS, type Target } from './presets';
export type { Subject } from './subjects';
export { checkRun, type RunOptions, type StepReport } from './sweep';
export type { Comparison, Verdict } from './verdict';
export {
  isWatchpointText,
  parseWatchpoint,
  recommendedWatchpoints,
  settingsOf,
  type Watchpoint,
  withSettings,
} from './watchpoint';
