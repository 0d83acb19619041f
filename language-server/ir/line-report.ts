import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { displayPath, type Problem } from '../files';
import { commandLink, escaped } from '../markdown';
import { COMPARE_STAGES, OPEN_PLACE, type PythonLine } from '../../protocol/language';
import { describeNode, nodesAt, readIr, stageFiles } from './stages';

const MOST_NODES = 200;
const NO_NODES = 'No saved stage has a node for this line. It may not be compiled, or may have changed since.';

interface Stage {
  readonly file: string;
  readonly nodes: readonly { readonly line: number; readonly text: string }[];
}

const contentOf = ({ nodes }: Stage): string =>
  nodes
    .map(({ text }) => text)
    .sort()
    .join();

/** Markdown that lists a line's nodes in each stage. Stages that leave them as they were share an entry. */
export function lineReport(folder: string, source: PythonLine, roots: readonly string[]): string {
  const name = path.basename(source.file);
  const problems: Problem[] = [];
  const stages = stageFiles(folder).map((file): Stage => {
    const ir = readIr(file, problems, name);
    const nodes =
      ir &&
      nodesAt(ir, source.file, source.line, roots).map((node) => ({
        line: node.span.line,
        text: describeNode(ir, node),
      }));
    return { file, nodes: nodes ?? [] };
  });
  if (stages.length === 0) throw new UserError(`There are no IR files in ${folder}.`);
  const runs: [Stage, ...Stage[]][] = [];
  for (const stage of stages.filter(({ nodes }) => nodes.length > 0)) {
    const last = runs.at(-1);
    if (last && contentOf(last[0]) === contentOf(stage)) last.push(stage);
    else runs.push([stage]);
  }

  const links = (some: readonly Stage[]) =>
    some
      .map(({ file, nodes }) => commandLink(displayPath(file, folder), OPEN_PLACE, file, nodes[0]?.line ?? 1))
      .join(' · ');
  const entries = runs.flatMap(([first, ...same], i) => {
    const { file, nodes } = first;
    const above = runs[i - 1]?.[0];
    return [
      `### ${links([first])}`,
      above && commandLink('Compare with the stage above', COMPARE_STAGES, [above.file, file], source),
      nodes
        .slice(0, MOST_NODES)
        .map(({ line, text }) => `- ${commandLink(text, OPEN_PLACE, file, line)}`)
        .join('\n'),
      nodes.length > MOST_NODES && `And ${nodes.length - MOST_NODES} more.`,
      same.length > 0 && `The same in: ${links(same)}`,
    ];
  });
  const unread = new Set(problems.map(({ file }) => file));
  const empty = stages.filter(({ file, nodes }) => nodes.length === 0 && !unread.has(file));
  return [
    `# IR of ${escaped(name)}:${source.line}`,
    runs.length > 0 ? commandLink('Compare two stages…', COMPARE_STAGES, null, source) : unread.size === 0 && NO_NODES,
    ...problems.map(({ file, cause }) => `**Not read:** ${escaped(`${displayPath(file, folder)}: ${cause}`)}`),
    ...entries,
    empty.length > 0 &&
      `<details><summary>Files with no node for it: ${empty.length}</summary>\n\n${links(empty)}\n\n</details>`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
