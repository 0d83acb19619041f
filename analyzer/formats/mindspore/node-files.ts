/** The files that each node wrote in one run of its graph. */
import path from 'node:path';
import { isOperator, type TensorType, typeOf } from '../../run/graph';
import { missing, type Reading } from '../../tensor/types';
import type { Entry, Side } from './files/entry';
import type { DumpGraph, DumpNode, DumpPort } from './graph/node';
import { PICKS_ELEMENT } from './graph/operators';
import type { Evidence } from './join/evidence';
import type { StepFiles } from './rank-files';

export class NodeFiles {
  constructor(
    private readonly step: StepFiles,
    private readonly graph: DumpGraph,
    private readonly evidence: Evidence,
  ) {}

  /** When the node ran: one time, several if its files cannot be told from others, or none if it left no file. */
  times(node: DumpNode): number[] {
    const names = isOperator(node) ? this.join.likelyNamesOf(node, this.evidence) : undefined;
    return (names ?? []).flatMap((name) => this.evidence.writer(name)?.time ?? []).sort((a, b) => a - b);
  }

  /** Undefined if the node has no such file. */
  read(node: DumpNode, side: Side, slot: number, type: TensorType): Reading | undefined {
    const { prediction, files } = this.evidence;
    const names = this.join.namesOf(node, this.evidence);
    const entries = (names ?? prediction.rivalNames(node)).map((name) => this.evidence.writer(name)?.[side][slot]);
    if (entries.every((entry) => !entry)) return undefined;
    const [first] = entries;
    if (names && first && (entries.length === 1 || this.holdOneValue(first, entries))) return files.read(first, type);
    const others = `other ${node.type} operators in ${this.folder}`;
    return {
      kind: 'missing',
      reason: `the files of ${node.name} cannot be told from those of ${others}`,
      damaged: true,
    };
  }

  /** Says why a result has no file: by the kind of dump or of operator, or else through damage. */
  explainAbsence(port: DumpPort): Reading | undefined {
    const { node, slot } = port;
    const { dtype, shape } = typeOf(port);
    if (dtype && shape?.includes(0) && shape.every((size) => size >= 0)) {
      return { kind: 'inline', dtype, shape, bytes: new Uint8Array() };
    }
    const { writers } = this.evidence.turn;
    const { outputs = [...writers.values()].some(({ output }) => output.length > 0), everyKernel } =
      this.step.rank.settings();
    if (!outputs) return missing('the dump records only the inputs of operators');

    const [name = node.name] = this.join.namesOf(node, this.evidence) ?? [];
    const wrote = writers.has(name);
    if (!wrote && everyKernel === false)
      return missing(`the dump records only selected operators, and not ${node.name}`);
    if (!wrote && node.kind === 'view') return undefined;
    const hasElements = dtype && (shape ? shape.every((size) => size > 0) : slot === 0);
    if (!(wrote || everyKernel) || !hasElements || PICKS_ELEMENT.has(node.type)) {
      return missing(`${node.name} wrote no file for it`);
    }
    return this.step.rank.log.report(
      path.join(this.folder, `${node.type}.${name}.*.output.${slot}.*.npy`),
      'it does not exist',
    );
  }

  /** Which of several files is a node's does not matter if all hold the same value. */
  private holdOneValue(first: Entry, entries: readonly (Entry | undefined)[]): boolean {
    const { files } = this.evidence;
    return [(entry: Entry) => files.fingerprint(entry), (entry: Entry) => files.digest(entry)].every((measure) => {
      const expected = measure(first);
      return expected !== undefined && entries.every((entry) => entry && measure(entry) === expected);
    });
  }

  private get join() {
    return this.step.rank.join(this.graph);
  }

  private get folder(): string {
    return this.step.rank.catalogue().stepFolder(this.graph.folder, this.step.number);
  }
}
