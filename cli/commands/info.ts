/** `graphstep info`: what a dump holds. It reads graphs and folder names, and no tensors. */
import { isOperator } from '../../analyzer/run/graph';
import type { Rank } from '../../analyzer/run/run';
import { ExitCode } from '../exit-code';
import { openDump, withNotices, type CommonOptions } from '../open';
import { print, printJson } from '../output';

function rankInfo(rank: Rank) {
  const graphs = rank.graphs().map(({ id, name, nodes }) => ({
    id,
    name,
    operators: nodes.filter(isOperator).length,
    parameters: nodes.filter(({ kind }) => kind === 'weight').length,
  }));
  return { id: rank.id, steps: rank.stepNumbers(), graphs };
}

/** Such as `0-3, 10, 20-21`. */
function spans(numbers: readonly number[]): string {
  const starts = numbers.filter((number, i) => numbers[i - 1] !== number - 1);
  const ends = numbers.filter((number, i) => numbers[i + 1] !== number + 1);
  return starts.map((start, i) => (start === ends[i] ? `${start}` : `${start}-${ends[i]}`)).join(', ') || 'none';
}

export async function info(dump: string, options: CommonOptions): Promise<ExitCode> {
  const program = await openDump(dump, options);
  return withNotices(program, () => {
    const { root, framework, version, device, otherDumps, problems } = program.run;
    const ranks = program.run.ranks.map(rankInfo);
    const sources = program.sources().map(({ recordedPath, localPath, changedLines }) => ({
      recordedPath,
      localPath: localPath ?? null,
      changedLines,
    }));
    if (options.json) {
      printJson({
        root,
        framework,
        version: version ?? null,
        device: device ?? null,
        ranks,
        sources,
        problems,
        otherDumps,
      });
    } else {
      print(`Dump: ${root}`);
      print(`Framework: ${[framework, version, device && `on ${device}`].filter(Boolean).join(' ')}`);
      for (const { id, steps, graphs } of ranks) {
        print(`Rank ${id}: steps ${spans(steps)}`);
        for (const graph of graphs) {
          print(`  Graph ${graph.id} (${graph.name}): ${graph.operators} operators, ${graph.parameters} parameters`);
        }
      }
      for (const source of sources) print(`Source: ${source.recordedPath} -> ${source.localPath ?? 'not found'}`);
    }
    return problems.length > 0 ? ExitCode.couldNotTell : ExitCode.clean;
  });
}
