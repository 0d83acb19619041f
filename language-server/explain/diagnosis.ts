/** Classifies a failure, and names its likely cause where the message is a known one. */
import { once } from '../../analyzer/common/collections';
import type { Code } from '../lint/catalogue';
import type { LogRecord } from './blocks';
import { KNOWN_ERRORS, type Stage } from './known-errors';
import type { Part } from './parts';

export interface Diagnosis {
  readonly stage: Stage | 'unknown';
  readonly cause?: string;
  readonly nextStep?: string;
  /** The check that finds it in the source. */
  readonly rule?: Code;
  /** It is what a rank reports when another has failed first. */
  readonly followsOn: boolean;
}

const LONGEST_TEXT = 20_000;

const FOLLOW_ON =
  /EI000[26]|Distribute Task Failed|node\W.{0,40}timed out|timed out node|abnormal compute graph|Distributed job exited|Worker process \d+ exit|(recv|receive|send|wait|notify|socket|heartbeat|allreduce|barrier)\b.{0,60}(timed? ?out|failed)|connection (reset|closed|refused)|broken pipe|remote process exited|^KeyboardInterrupt/i;
/** These only say that the device failed. */
const WRAPPER = /Run task error|Sync stream (error|failed)|Launch kernel failed/i;

const SIGNS: readonly [Stage, RegExp][] = [
  ['data loading', /^(MD|Dataset Pipeline Error Message)$|minddata/m],
  [
    'parallel',
    /^(PARALLEL|DISTRIBUTED|HCCL|HCCL_ADPT|PS)$|\bE[IJ]\d{4}\b|ccsrc\/(cluster|distributed|frontend\/parallel)\/|collective/m,
  ],
  [
    'compilation',
    /^(PARSER|ANALYZER|OPTIMIZER|PIPELINE)$|analyze_fail|static_analysis|\/parse\/|abstract_value|\/ops\/infer\//m,
  ],
  ['execution', /^(DEVICE|KERNEL|RUNTIME_FRAMEWORK|Ascend Error Message)$|\/(kernel|runtime|device)\/|\[Op:\w+\]/m],
];

/** In a known message `…` stands for any text, and releases swap `should` for `must`. */
function patternOf(fragments: readonly string[] | undefined): RegExp | undefined {
  if (!fragments) return undefined;
  const sources = fragments.map((fragment) =>
    fragment
      .replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
      .replace(/ ?… ?/g, '.{0,200}?')
      .replace(/\b(should|must)\b/g, '(?:should|must)'),
  );
  return new RegExp(sources.join('|'), 'is');
}

const catalogue = once(() =>
  KNOWN_ERRORS.map((known) => ({
    ...known,
    sure: patternOf(known.fragments),
    weak: patternOf(known.vague),
  })),
);

/** A CANN code is a severity, a module and four digits. */
function fromAscendCode(text: string): { cause: string; nextStep: string } | undefined {
  const [code, digits] = /\bE[1-9A-Z](\d{4})(?=[:[])/.exec(text) ?? [];
  if (!code) return undefined;
  return Number(digits) < 9000
    ? {
        cause: `CANN refused the input or the set-up, with code ${code}.`,
        nextStep: 'Follow the text after that code.',
      }
    : { cause: `CANN failed internally, with code ${code}.`, nextStep: "Look for an earlier error in CANN's own log." };
}

export function diagnose(
  message: string,
  parts: readonly Part[],
  records: readonly LogRecord[],
  isCompiling: boolean,
): Diagnosis {
  const textOf = (own: readonly Part[]) =>
    own
      .flatMap(({ title, lines }) => [title, ...lines])
      .join('\n')
      .slice(0, LONGEST_TEXT);
  // Graph tracebacks quote the user's code, which could hold any words.
  const details = textOf(parts.filter(({ title }) => !/Traceback|(Function|C\+\+) Call Stack/.test(title)));
  const signs = [message, textOf(parts), ...records.map(({ module }) => module)].join('\n');
  const hinted = isCompiling ? 'compilation' : SIGNS.find(([, sign]) => sign.test(signs))?.[0];

  const inMessage = message.slice(0, LONGEST_TEXT);
  // A loader's own exception is in the details, and says more than the message around it.
  const texts =
    WRAPPER.test(message) || hinted === 'data loading' ? [`${details}\n${inMessage}`] : [inMessage, details];
  const known = texts
    .map((text) =>
      catalogue().find(({ stage, sure, weak }) => sure?.test(text) || (stage === hinted && weak?.test(text))),
    )
    .find((found) => found);
  const followsOn =
    FOLLOW_ON.test(message) ||
    (known?.stage !== 'data loading' && !isCompiling && FOLLOW_ON.test(details.slice(0, 1000)));
  const { cause, nextStep } =
    (known && !WRAPPER.test(known.fragments?.[0] ?? '') ? known : fromAscendCode(`${message}\n${details}`)) ??
    known ??
    {};
  return { stage: known?.stage ?? hinted ?? 'unknown', cause, nextStep, rule: known?.rule, followsOn };
}
