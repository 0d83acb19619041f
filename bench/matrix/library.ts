import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import type * as Library from '../../library';
import { temporaryFolder } from '../../test/support/temporary-folder';
import { timed } from '../measure';
import type { Subject } from './subjects';

const { DumpAnalyzer, TensorOverflowCondition, Watchpoint }: typeof Library = createRequire(__filename)('graphstep');

/** The milliseconds of each call of the built library. */
export async function timeLibrary({ dump }: Subject): Promise<Map<string, number>> {
  let analyzer: Library.DumpAnalyzer;
  let tensors: Library.DebuggerTensor[];
  const calls: Record<string, () => unknown> = {
    DumpAnalyzer: () => (analyzer = new DumpAnalyzer(dump)),
    selectNodes: () => assert.ok(analyzer.selectNodes('').length > 0),
    selectTensors: () => (tensors = analyzer.selectTensors('')),
    getOutputNodes: () => analyzer.selectNodes('').map((node) => analyzer.getOutputNodes(node)),
    value: () => assert.ok(tensors.filter((tensor) => tensor.value()).length > 0),
    checkWatchpoints: () => analyzer.checkWatchpoints([new Watchpoint(tensors, new TensorOverflowCondition())]),
    selectTensorStatistics: () => analyzer.selectTensorStatistics(),
    exportGraphs: () => analyzer.exportGraphs(temporaryFolder()),
  };
  const times = new Map<string, number>();
  for (const [name, call] of Object.entries(calls)) times.set(name, await timed(call));
  return times;
}
