/** Which steps a running job must dump, so that no breakpoint is passed over. */
import { CHECKBOXES } from '../../analyzer/replay/rules/checkboxes';
import { stepsFor, unionOf, type WantedSteps } from '../../analyzer/replay/rules/wanted-steps';
import { mayBeLocal } from '../../analyzer/source/local-names';
import { BASELINE_FILTER } from '../../protocol/adapter/watch';
import type { Requested } from '../breakpoints';
import type { Target } from '../target';

const NAN_FILTER = CHECKBOXES.find(({ isDefault }) => isDefault)?.id;

async function neededBy(requested: Requested, target: Target): Promise<WantedSteps> {
  const { file, line, filterId, condition, isBound } = requested;
  // A launch with a baseline dumps every step anyway.
  if (filterId === BASELINE_FILTER || (filterId === NAN_FILTER && !condition?.trim())) return { steps: 'none' };
  const sources = target.isOpen ? target.program.sources().flatMap(({ localPath }) => localPath ?? []) : [];
  // The editor also sends the breakpoints of other scripts.
  const isInJob =
    file !== undefined && (sources.includes(file) || (target.isOpen && target.recorded.sourceCopies?.has(file)));
  if (target.isOpen && !isBound && !isInJob) return { steps: 'none', newGraphs: filterId === undefined };
  const steps = filterId === undefined ? stepsFor(condition) : 'all';
  for (const one of steps === 'all' ? [] : file ? [file] : sources) {
    if (await mayBeLocal('step', target.texts.linesOf(one) ?? [], line)) return { steps: 'all' };
  }
  return { steps, newGraphs: !isBound };
}

export const wantedSteps = async (all: readonly Requested[], target: Target): Promise<WantedSteps> =>
  unionOf(await Promise.all(all.map((requested) => neededBy(requested, target))));
