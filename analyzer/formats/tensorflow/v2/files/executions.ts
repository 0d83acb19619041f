/** An index of what Python launched: eager operators, and calls of compiled functions. */
import { LRUCache } from 'lru-cache';
import { ensure } from '../../../../common/collections';
import { withFile } from '../../../../common/read-file';
import type { ProblemLog } from '../../../common/problem-log';
import type { Reading } from '../../../../tensor/types';
import { decodeEvent, decodeExecutionHead, type ExecutionMessage } from '../../messages';
import { decodedTensor } from '../../tensors';
import { EventFile, type FileSet, LONGEST_RECORD } from './file-sets';
import { Mode, notTraced, summaryOf } from './modes';

const CALL = /^__(inference|forward)_/;

export interface ExecutionEntry {
  /** When it returned. */
  readonly time: number;
  readonly offset: number;
  readonly length: number;
  /** For a call, the function's name with its prefix and number, and its graph's id where that is recorded. */
  readonly call?: { readonly type: string; readonly graphId: string };
}

export interface Execution extends Pick<ExecutionMessage, 'type'> {
  readonly frameIds: readonly string[];
  readonly inputs: readonly number[];
  readonly outputs: readonly { readonly id: number; readonly reading: Reading }[];
}

export class ExecutionIndex {
  readonly file: EventFile;
  readonly entries: ExecutionEntry[] = [];
  /** The execution that made each tensor, by the tensor's id. */
  private readonly makers = new Map<number, number>();
  private readonly decoded = new LRUCache<number, { execution?: Execution }>({ max: 256 });

  constructor(
    set: FileSet,
    private readonly log: ProblemLog,
  ) {
    this.file = new EventFile(`${set.prefix}.execution`, log);
  }

  scan(): void {
    this.file.scan(LONGEST_RECORD, (bytes, offset, length) => {
      const { execution, time } = decodeExecutionHead(bytes);
      if (!execution) return;
      const { type, graph: graphId, outputs } = execution;
      for (const id of outputs) this.makers.set(Number(id), this.entries.length);
      this.entries.push({ time, offset, length, call: CALL.test(type) ? { type, graphId } : undefined });
    });
  }

  get(index: number): Execution | undefined {
    const read = () => ({ execution: this.log.attempt(this.file.path, () => this.decode(index)) });
    return ensure(this.decoded, index, read).execution;
  }

  makerOf(id: number): Execution | undefined {
    const index = this.makers.get(id);
    return index === undefined ? undefined : this.get(index);
  }

  /** The value of a tensor outside any graph, if a recorded execution made it. */
  valueOf(id: number): Reading | undefined {
    return this.makerOf(id)?.outputs.find((output) => output.id === id)?.reading;
  }

  private decode(index: number): Execution | undefined {
    const { path: file } = this.file;
    const entry = this.entries[index];
    if (!entry) return undefined;
    const bytes = withFile(file, (read) => read(entry.offset, entry.length));
    const { execution } = decodeEvent(bytes);
    if (!execution) return undefined;
    const { type, mode, tensors, inputs, outputs, stack } = execution;
    const readingAt = (slot: number): Reading => {
      // Outputs that cannot be dumped are left out of the list, and then no position is certain.
      const tensor = tensors.length === outputs.length ? tensors[slot] : undefined;
      if (!tensor?.code) return notTraced(mode);
      return mode === Mode.tensor
        ? decodedTensor(tensor, { file, offset: entry.offset, bytes })
        : summaryOf(mode, Buffer.from(tensor.content));
    };
    return {
      type,
      frameIds: stack?.frames ?? [],
      inputs: inputs.map(Number),
      outputs: outputs.map((id, slot) => ({ id: Number(id), reading: readingAt(slot) })),
    };
  }
}
