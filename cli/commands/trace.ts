/** `graphstep trace`: the first NaN or Inf that does harm, and the line that caused it. */
import type { Program } from '../../analyzer/source';
import { type Link, type Trace, traceLines, tracerOf, whenText } from '../../analyzer/watch/trace';
import { ExitCode } from '../exit-code';
import { type CommonOptions, openDump, withNotices } from '../open';
import { print, printJson, warn } from '../output';
import { showProgress } from '../progress';
import { placeText, section, SHOWN } from '../sections';

const linkJson = ({ step, rank, pass, op, file, line, instance }: Link) => ({
  step,
  rank,
  pass,
  op,
  file: file ?? null,
  line: line ?? null,
  instance,
});

function traceJson(trace: Trace) {
  const { origin, chain, harmless } = trace;
  return {
    origin: origin ? { ...linkJson(origin), reason: traceLines(trace, { withOthers: true }).join(' ') } : null,
    chain: chain.map((link) => ({ ...linkJson(link), node: link.node.name, value: link.summary })),
    harmless: harmless.map((entry) => ({ ...linkJson(entry), reason: entry.reason, steps: entry.steps })),
  };
}

const placeOf = ({ file, line, node }: Link): string => (file ? placeText(file, line) : node.name);

function quote({ file, line }: Link, program: Program): string[] {
  const text = file && line && program.linesOf(file)[line - 1];
  return text ? [`  ${line} | ${text.trim()}`] : [];
}

function report(trace: Trace, program: Program, withRank: boolean): string[] {
  const { origin, chain, others, harmless } = trace;
  const where = (link: Link): string => `${placeOf(link)} (${whenText(link, withRank || link.rank !== 0)})`;
  const links = chain.map((link) => `${where(link)} ${link.label}: ${link.summary}`);
  const spared = harmless.map((entry) => {
    const repeats = entry.steps.length > 1 ? ` It occurs in ${entry.steps.length} steps.` : '';
    return `${where(entry)} ${entry.reason}${repeats}`;
  });
  const rest = others.map((other) => `${where(other)} ${other.reason}`);
  return [
    ...(origin ? [`Origin: ${origin.label} at ${where(origin)}`, ...quote(origin, program), ''] : []),
    ...traceLines(trace),
    ...section('Chain', links, SHOWN),
    ...section('Other origins', rest),
    ...section('Harmless', spared),
  ];
}

export async function trace(dump: string, options: CommonOptions): Promise<ExitCode> {
  const program = await openDump(dump, options);
  return withNotices(program, async () => {
    const found = await tracerOf(program).findFirst({
      onProgress: (step) => showProgress(`Searching step ${step}`),
    });
    showProgress('');
    if (options.json) {
      printJson(traceJson(found));
      if (!found.origin) found.gaps.forEach(warn);
    } else {
      print(report(found, program, program.run.ranks.length > 1).join('\n'));
    }
    if (found.origin) return ExitCode.findings;
    return found.complete ? ExitCode.clean : ExitCode.couldNotTell;
  });
}
