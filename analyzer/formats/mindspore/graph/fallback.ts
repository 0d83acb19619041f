import { groupBy } from '../../../common/collections';
import { isParameterEntry, type Entry } from '../files/entry';
import { DumpNode, type DumpGraph } from './node';
import { isStrided, kindOf, optimizerState } from './operators';

/** Stands in for a graph whose `.pb` is unreadable: a node for each name in one step's files, without edges or stacks. */
export function graphFromFiles(id: number, entries: readonly Entry[]): DumpGraph {
  const kernels = entries.filter((entry) => !isParameterEntry(entry)).sort((a, b) => a.time - b.time);
  const nodes = Array.from(
    groupBy(kernels, (entry) => entry.name),
    ([name, files], index) => {
      const type = files[0]?.type ?? '';
      const node = new DumpNode(index, kindOf(type) === 'view' ? 'view' : 'kernel', name, type);
      const slots = new Set(files.filter((file) => file.side === 'output').map((file) => file.slot));
      node.outputs = Array.from({ length: Math.max(0, ...slots) + 1 }, () => ({}));
      if (name.startsWith('Gradients_') || /Grad|Backprop/.test(type)) node.pass = 'backward';
      else if (name.includes('_optimizer-') || optimizerState(type)) node.pass = 'optimizer';
      node.strided = isStrided(node);
      return node;
    },
  );
  // Without edges, any view may be that of a strided one, whose files hold other elements.
  if (nodes.some((node) => node.strided)) for (const node of nodes) node.strided ||= node.kind === 'view';
  return { id, name: `graph ${id}`, nodes, results: [], folder: id };
}
