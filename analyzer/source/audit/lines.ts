/** Takes back the lines that may not have run, and the variables that they may have left wrong. */
import type { Activation, Line, Variables } from '../align/transcript';
import { assignedNames, withInner } from '../interpret/syntax';
import { unknown } from '../interpret/values';
import { isExpressible } from '../match/search';
import type { Op } from '../match/flow';
import { type Block, blockOf, blocksAround, CONTRADICTED, type Findings, type Gap } from './findings';

const isDecision = (block: Block): block is Line =>
  'statement' in block && /^(if|for|while)$/.test(block.statement.kind);

/** The lines that are known to have run. */
export function checkLines(findings: Findings, gaps: readonly Gap[]): Line[] {
  const { attempt, provenLines, provenBlocks } = findings;
  const suspects = new Set([...linesIn(findings, gaps), ...headersOverStrangers(findings)]);
  const failing = failingBlocks(findings);
  const isRefuted = (block: Block): boolean =>
    !provenBlocks.has(block) && (failing.has(block) || (isDecision(block) && suspects.has(block)));
  // A function has not returned for as long as later lines of it are proven.
  const order = new Map(attempt.lines.map((line, i) => [line, i]));
  const lastProven = new Map<Activation, number>();
  for (const start of provenLines) {
    for (let line: Line | undefined = start; line; line = line.activation.caller)
      lastProven.set(line.activation, Math.max(lastProven.get(line.activation) ?? 0, order.get(line) ?? 0));
  }
  const dropped = new Set<Line | undefined>();
  for (const [i, line] of attempt.lines.entries()) {
    const isOrphan = dropped.has(line.header ?? line.activation.caller) && !provenBlocks.has(blockOf(line));
    const isUnsure = line.doubt === 'adrift' || (line.doubt && i > (lastProven.get(line.activation) ?? -1));
    // A loop's header runs once for each turn.
    const isTurn = line.statement.kind !== 'if' && isRefuted(line);
    if (isOrphan || isUnsure || isTurn || isRefuted(blockOf(line))) dropped.add(line);
    if (isRefuted(line)) forgetAfter(line);
  }
  return attempt.lines.filter((line) => !dropped.has(line));
}

/** The blocks in which no more operations found nodes than failed. */
function failingBlocks({ attempt: { bindings, madeAt }, failed }: Findings): Set<Block> {
  const balance = new Map<Block, number>();
  const failing = new Set<Block>();
  for (const [value, { ops }] of bindings) {
    const [line, hasFailed] = [madeAt.get(value), failed.has(value)];
    for (const block of line && (hasFailed || ops.length > 0) ? blocksAround(line) : []) {
      balance.set(block, (balance.get(block) ?? 0) + (hasFailed ? -1 : 1));
      if (hasFailed) failing.add(block);
    }
  }
  return new Set([...failing].filter((block) => (balance.get(block) ?? 0) <= 0));
}

/** A gap reaches out to the nearest proven line on either side. */
function linesIn({ attempt: { lines }, provenLines }: Findings, gaps: readonly Gap[]): Line[] {
  return gaps.flatMap((ends) => {
    const [from = 0, to = from] = ends.map((line) => line && lines.indexOf(line));
    const first = lines.findLastIndex((line, i) => i <= Math.min(from, to) && provenLines.has(line));
    const end = lines.findIndex((line, i) => i > Math.max(from, to) && provenLines.has(line));
    return lines.slice(Math.max(first, 0), end < 0 ? undefined : end);
  });
}

/** The headers over a line on which an operator is left over, although no operation there lacks one. */
function headersOverStrangers({ flow, stacks, dialect, accounted, attempt }: Findings): Line[] {
  // With control flow, the backward pass has copies of the forward operators in graphs of its own.
  if (flow.runs.length > 1) return [];
  const isStranger = (op: Op): boolean =>
    isExpressible(op) &&
    !op.fixed &&
    !accounted.has(op) &&
    !dialect.isAdapter(op.node.type) &&
    stacks.namesOwnCode(op.node);
  const frames = flow.ops.filter(isStranger).flatMap(({ node }) => node.stacks.flat());
  const named = new Set(frames.map((frame) => stacks.sources.of(frame)?.statementAt(frame.line)));
  for (const [value, { ops }] of attempt.bindings)
    if (value.open === 'lost' && ops.length === 0 && value.operation)
      named.delete(attempt.madeAt.get(value)?.statement);
  return attempt.lines.filter(({ statement }) =>
    withInner(statement).some((inner) => inner !== statement && named.has(inner)),
  );
}

/** What a branch or a loop assigns is not known after it, if it may have gone another way. */
function forgetAfter(header: Line): void {
  const { lines } = header.activation;
  const isUnder = (line: Line | undefined): boolean => line !== undefined && (line === header || isUnder(line.header));
  const stale = new Set(assignedNames([header.statement]));
  const without = (variables: Variables): Variables =>
    new Map([...variables].map(([name, value]) => [name, stale.has(name) ? unknown(CONTRADICTED) : value]));
  for (const line of lines.slice(lines.findLastIndex(isUnder) + 1)) {
    const held = new Set([...stale].map((name) => line.before.get(name)));
    line.tokens = line.tokens.filter(({ value }) => !held.has(value));
    line.before = without(line.before);
    if (line.statement.kind === 'assign') for (const name of assignedNames([line.statement])) stale.delete(name);
    line.after = without(line.after);
  }
}
