/** The user's source, annotated with what each line made. */
import path from 'node:path';
import { UserError } from '../../../analyzer/common/errors';
import { runsOf } from '../../../analyzer/replay/lookup';
import { groupBy } from '../../../analyzer/common/collections';
import { isOperator } from '../../../analyzer/run/graph';
import { flag, unquoted, type Command } from '../command';
import type { Context } from '../context';
import { nameOf, resultsOf } from '../tensors';
import { table } from '../text';

const DEFAULT_MOST = 10;

/** The operators of the step that have a line, each graph once. */
function placedOperators({ program, step }: Context) {
  const runs = [...groupBy(runsOf(step), ({ graph }) => graph).values()].map(([first]) => first!);
  return runs.flatMap((run) =>
    run.graph.nodes.filter(isOperator).flatMap((node) => {
      const { location, certain } = program.placement(step.rank, run.graph, node, run);
      return location ? { run, node, certain, file: location.file, line: location.line } : [];
    }),
  );
}

/** A source of the run, by its path or the end of its path. Without a name, the one that the replay stands in. */
export function findSource({ program, frame }: Context, name: string): string {
  const files = program.sources().flatMap(({ localPath }) => localPath ?? []);
  if (files.length === 0) throw new UserError('The dump names no source file that is here.');
  if (!name) return frame.visit?.location.file ?? files[0]!;
  const matches = program
    .sources()
    .filter(({ localPath, recordedPath }) =>
      [localPath, recordedPath].some(
        (file) => file === path.resolve(name) || file?.endsWith(path.join(path.sep, name)),
      ),
    )
    .flatMap(({ localPath }) => localPath ?? []);
  if (matches.length === 1) return matches[0]!;
  if (matches.length > 1) throw new UserError(`${name} could be any of: ${matches.join(', ')}.`);
  throw new UserError(`${name} is not among the run's sources: ${files.join(', ')}.`);
}

export const printSource: Command = {
  names: ['print_source', 'ps'],
  operand: '[FILE]',
  help: 'Print a source file with the operators that each line made.',
  flags: [
    flag('-t --tensors', undefined, 'name tensors in place of operators'),
    flag('-b --line_begin', 'N', 'start at this line'),
    flag('-m --max_elements_per_line', 'N', `name at most so many for a line (default: ${DEFAULT_MOST})`),
  ],
  run(context, args) {
    const file = findSource(context, unquoted(args.operand));
    const byLine = groupBy(
      placedOperators(context).filter((placed) => placed.file === file),
      ({ line }) => line,
    );
    const [first, most] = [args.number('-b') ?? 1, args.number('-m') ?? DEFAULT_MOST];
    const here = context.frame.visit?.location;
    return context.program.linesOf(file).flatMap((text, i, all) => {
      const line = i + 1;
      if (line < first || (line === all.length && !text)) return [];
      const names = (byLine.get(line) ?? []).flatMap(({ run, node, certain }) =>
        (args.has('-t') ? resultsOf(run, node).map(nameOf) : [node.name]).map((name) => (certain ? name : `${name} ?`)),
      );
      const more = names.length > most ? [`... and ${names.length - most} more`] : [];
      const marker = here?.file === file && here.line === line ? '>' : ' ';
      const notes = [...names.slice(0, most), ...more].map((name) => `       | ${name}`);
      return [`${marker}${String(line).padStart(4)}  ${text}`.trimEnd(), ...notes];
    });
  },
};

export const listSource: Command = {
  names: ['list_source', 'ls'],
  help: 'List the source files that made the graph.',
  flags: [
    flag('-p --path_filter', 'REGEX', 'only files with such a path'),
    flag('-n --node_name_filter', 'REGEX', 'count only nodes with such a name'),
  ],
  run(context, args) {
    const [paths, names] = [args.pattern('-p'), args.pattern('-n')];
    const placed = placedOperators(context).filter(({ node }) => names?.test(node.name) ?? true);
    const rows = context.program.sources().flatMap(({ localPath, recordedPath }) => {
      if (paths?.test(localPath ?? recordedPath) === false) return [];
      const own = placed.filter(({ file }) => file === localPath);
      const tensors = own.flatMap(({ node }) => node.outputs);
      return [localPath ? [`${own.length}`, `${tensors.length}`, localPath] : ['', '', `${recordedPath} (not found)`]];
    });
    return rows.length > 0 ? table([['Nodes', 'Tensors', 'Source file'], ...rows]) : ['No source file.'];
  },
};
