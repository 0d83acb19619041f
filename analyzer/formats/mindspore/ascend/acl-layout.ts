/** Ascend's whole-graph layout, which has no graphs: `[STEP/]TIME/DEVICE/MODEL_NAME/MODEL_ID/ITERATION/`. */
import path from 'node:path';
import { ensure } from '../../../common/collections';
import { namesIn } from '../../../common/read-file';
import { ProblemLog } from '../../common/problem-log';
import { numberedFolders, type RankFolder } from '../layout';

const TIME = /^\d{14}$/;
const STEP = /^\d{1,9}$/;

export const isAclDump = (folder: string, children: readonly string[]): boolean => {
  const hasDevice = (time: string): boolean => numberedFolders(namesIn(time)).length > 0;
  const hasTime = (parent: string, names: readonly string[]): boolean =>
    names.some((name) => TIME.test(name) && hasDevice(path.join(parent, name)));
  const step = children.find((name) => STEP.test(name));
  return (
    hasTime(folder, children) ||
    (step !== undefined && hasTime(path.join(folder, step), namesIn(path.join(folder, step))))
  );
};

/** A device's folders of tensors. Operators that ran one by one have theirs in the device's own. */
function tensorFolders(
  device: string,
  { namesIn }: ProblemLog,
): { model: number; iteration: number; folder: string }[] {
  const names = namesIn(device);
  const isTensor = (name: string): boolean => /\.\d+\.\d+\.\d+/.test(name);
  const nested = names
    .filter((name) => !isTensor(name))
    .flatMap((name) =>
      numberedFolders(namesIn(path.join(device, name))).flatMap((model) =>
        numberedFolders(namesIn(path.join(device, name, `${model}`))).map((iteration) => ({
          model,
          iteration,
          folder: path.join(device, name, `${model}`, `${iteration}`),
        })),
      ),
    );
  return names.some(isTensor) ? [{ model: 0, iteration: 0, folder: device }, ...nested] : nested;
}

/** Each device is a rank. Of several folders for one model and step, the latest is read. */
export function aclRanks(root: string, log: ProblemLog): RankFolder[] {
  const { namesIn } = log;
  const ranks = new Map<number, RankFolder & { steps: Map<number, Map<number, string>> }>();
  const steps = numberedFolders(namesIn(root).filter((name) => STEP.test(name)));
  for (const step of [undefined, ...steps]) {
    const parent = path.join(root, `${step ?? ''}`);
    for (const time of namesIn(parent)
      .filter((name) => TIME.test(name))
      .sort()) {
      for (const id of numberedFolders(namesIn(path.join(parent, time)))) {
        const rank = ensure(ranks, id, () => ({ id, folder: root, steps: new Map<number, Map<number, string>>() }));
        for (const { model, iteration, folder } of tensorFolders(path.join(parent, time, `${id}`), log)) {
          const folders = ensure(rank.steps, model, () => new Map<number, string>());
          const earlier = folders.get(step ?? iteration);
          if (earlier) log.report(earlier, 'a later folder holds the same model and step');
          folders.set(step ?? iteration, folder);
        }
      }
    }
  }
  return [...ranks.values()].sort((a, b) => a.id - b.id);
}
