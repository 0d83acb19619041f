import path from 'node:path';
import { UserError } from '../../analyzer/errors';
import { displayPath } from '../files';
import { commandLink, escaped } from '../markdown';
import { COMPARE_STAGES, OPEN_PLACE, type PythonLine } from '../protocol';
import { describeNode, nodesAt, readIr, stageFiles } from './stages';

const MOST_NODES = 200;

/** Markdown that lists a line's nodes in each stage. Stages that leave them as they were share an entry. */
export function lineReport(folder: string, { file: source, line }: PythonLine, roots: readonly string[]): string {
  const files = stageFiles(folder);
  if (files.length === 0) throw new UserError(`There are no IR files in ${folder}.`);
  const sections = [`# IR of ${escaped(path.basename(source))}:${line}`];
  const absent: string[] = [];
  let last: { file: string; key: string } | undefined;
  for (const file of files) {
    const ir = readIr(file, path.basename(source));
    const nodes = ir ? nodesAt(ir, source, line, roots) : [];
    const link = commandLink(displayPath(file, folder), OPEN_PLACE, file, nodes[0]?.span.line ?? 1);
    const texts = ir ? nodes.map((node) => describeNode(ir, node)) : [];
    const key = texts.toSorted().join('\n');
    if (nodes.length === 0) absent.push(link);
    else if (key === last?.key) sections.push(`${sections.pop()} · ${link}`);
    else {
      const rows = nodes
        .slice(0, MOST_NODES)
        .map(({ id = 'Return', span }, i) => `- ${commandLink(id, OPEN_PLACE, file, span.line)} ${escaped(texts[i]!)}`);
      const more = nodes.length > MOST_NODES ? [`- and ${nodes.length - MOST_NODES} more`] : [];
      const compare =
        last && commandLink('Compare with the stage above', COMPARE_STAGES, [last.file, file], { file: source, line });
      sections.push(
        `### ${escaped(displayPath(file, folder))}`,
        ...(compare ? [compare] : []),
        [...rows, ...more].join('\n'),
        `The same in: ${link}`,
      );
      last = { file, key };
    }
  }
  if (!last)
    sections.push('No saved stage has a node for this line. It may not be compiled, or may have changed since.');
  else sections.splice(1, 0, commandLink('Compare two stages…', COMPARE_STAGES, null, { file: source, line }));
  if (absent.length > 0)
    sections.push(
      `<details><summary>Files with no node for it: ${absent.length}</summary>`,
      absent.join(' · '),
      '</details>',
    );
  return sections.join('\n\n');
}
