/** Turns what a rule saw into a finding, as grave as its certainty allows. */
import type { Extent, SourceFile } from '../../../analyzer/python/source-file';
import { nameOf } from '../../../analyzer/python/tree';
import type { Code } from '../catalogue';
import type { CallStep, Fix, Severity } from '../finding';
import { type Call, type Frame, MAYBE, NEVER, type Treatment } from '../model/frame';

export interface Options {
  /** The default is `error`. With false the rule does not hold for this version and level. */
  readonly severity?: Severity | false;
  /** The parser rejects it, even in a branch that is never taken. */
  readonly whenParsed?: boolean;
  /** It holds for plain Python too. */
  readonly anywhere?: boolean;
  /** The file of the place, where that is not the one being walked. */
  readonly file?: SourceFile;
  readonly fix?: { readonly title: string; readonly edits: readonly (Extent & { readonly text: string })[] };
}

/** The rules that hold where the code is not compiled from its source. */
const ONLY: Partial<Record<Treatment['capture'], readonly Code[]>> = {
  trace: ['GS201', 'GS202', 'GS209'],
  constexpr: ['GS201'],
  interpreted: ['GS124'],
  loader: ['GS401'],
};

/** For what fails on 2.0 and works on 2.10, where the release that changed it is not known. */
export const fixedAfter20 = ({ release }: Frame): Severity | false =>
  release <= 200 ? 'error' : release < 210 && 'warning';

export const isStrict = ({ treatment }: Frame): boolean => treatment?.level === 'strict';

function callPath(frame: Frame): CallStep[] {
  const steps: CallStep[] = [];
  for (let call: Call | undefined = frame.call; call?.treatment; call = call.caller.call) {
    const { caller, callee, site, treatment } = call;
    const name = [callee.owner && nameOf(callee.owner.node), nameOf(callee.node)].filter(Boolean).join('.');
    const message = caller.treatment
      ? `calls ${name}`
      : `${name} is ${treatment.capture === 'loader' ? 'run' : 'compiled'} for ${treatment.cause}`;
    steps.unshift({ ...caller.file.place(site), message });
  }
  return steps;
}

function assumedBy({ analysis, treatment, release }: Frame): string {
  const level = release > 200 && treatment?.capture !== 'loader' && treatment?.level.toUpperCase();
  return [`MindSpore ${analysis.assumptions.version.text}`, treatment?.cause, level].filter(Boolean).join(', ');
}

/** How grave a finding is here, with the sentence that says why it is less so. Absent where it does not hold. */
function graded(frame: Frame, code: Code, options: Options): { severity: Severity; caveat?: string } | undefined {
  const { treatment, totalReach } = frame;
  const { severity = 'error', whenParsed, anywhere } = options;
  const certainty = whenParsed ? totalReach.parsed : totalReach.inferred;
  const applies = anywhere || (treatment && (ONLY[treatment.capture]?.includes(code) ?? true));
  if (!severity || !applies || certainty === NEVER) return undefined;
  const compiled = anywhere ? undefined : treatment;
  if (compiled?.capture === 'bytecode') return whenParsed && severity === 'error' ? graphBreak(frame) : undefined;
  if (severity !== 'error') return { severity };
  const reader = treatment ? 'the compiler' : 'Python';
  if (certainty === MAYBE) return { severity: 'warning', caveat: `It fails if ${reader} reaches it.` };
  return compiled?.modeIsOpen
    ? { severity: 'warning', caveat: 'It fails if the program chooses graph mode.' }
    : { severity };
}

const graphBreak = (frame: Frame): { severity: Severity; caveat: string } =>
  isStrict(frame) && frame.release >= 207
    ? { severity: 'warning', caveat: '`fullgraph=True` forbids splitting the graph here.' }
    : { severity: 'info', caveat: 'Bytecode capture splits the graph here, which is slower.' };

export function report(frame: Frame, code: Code, where: Extent, message: string, options: Options = {}): void {
  const { file = frame.file } = options;
  const { severity, caveat } = graded(frame, code, options) ?? {};
  if (!severity) return;
  const place = file.place(where);
  const firstLine = file.lineExtent(place.line);
  const fix: Fix | undefined = options.fix && {
    title: options.fix.title,
    edits: options.fix.edits.map((edit) => ({ place: file.place(edit), text: edit.text })),
  };
  frame.analysis.findings.push({
    // Underlining a whole block would hide what is wrong with it.
    ...file.place({ start: where.start, end: Math.min(where.end, firstLine.end) }),
    code,
    severity,
    message: caveat ? `${message} ${caveat}` : message,
    assumed: assumedBy(frame),
    callPath: callPath(frame),
    fix,
  });
}
