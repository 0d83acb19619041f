/** What the user can ask of a recording, under the names that a launch configuration has for it. */
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../common/errors';
import { FEWEST_KEPT_STEPS } from './budget';

/** In the order of MindSpore's `GLOG_v`. */
export const LOG_LEVELS = ['debug', 'info', 'warning', 'error', 'critical'] as const;

/** What to record. Whatever is left out means all. */
export interface Selection {
  /** Such as `0-3,10`. */
  readonly steps?: string;
  /** Operator types, or parts of them, in any case. */
  readonly operators?: readonly string[];
  /** The attribute or class names of cells, or paths such as `encoder.fc1`. */
  readonly cells?: readonly string[];
  /** Statistics in place of tensors, which MindSpore writes only on GPU and Ascend. */
  readonly statisticsOnly?: boolean;
}

/** One of `program`, `module` and `command` says what to run. */
export interface RecordOptions extends Selection {
  readonly program?: string;
  /** As for `python -m`. */
  readonly module?: string;
  /** Any program that starts Python, with its arguments. */
  readonly command?: readonly string[];
  readonly args?: readonly string[];
  readonly python?: string;
  /** Relative paths among these options start here. */
  readonly cwd?: string;
  /** Null removes a variable. */
  readonly env?: Readonly<Record<string, string | null>>;
  /** The folder in which each recording gets a folder of its own. */
  readonly recordings?: string;
  /** The most steps whose tensors are on disk at any time. */
  readonly keepSteps?: number;
  /** The space to leave on the disk, in megabytes. */
  readonly minFreeMb?: number;
  /** Start this many ranks with `msrun`. */
  readonly ranks?: number;
  readonly logLevel?: (typeof LOG_LEVELS)[number];
  /** Keep the compiler's IR files in the recording's folder `ir`. */
  readonly saveGraphs?: boolean;
  /** Let the Running Data Recorder write to the recording's folder `rdr`. */
  readonly rdr?: boolean;
  readonly memoryReuse?: boolean;
  /** Train without a dump where that can be done, and record only the steps that are asked for, those before a NaN or Inf, and the last ones. */
  readonly rewind?: boolean;
  /** Compile nothing, and record each operator as Python runs it. */
  readonly eager?: boolean;
  /** A recording whose first weights, and whose batches, the script is given in place of its own. */
  readonly feedFrom?: string;
  /** A JSON file that gives the reference's name for layers which nothing else tells apart. */
  readonly mapping?: string;
  /** The file that says what to feed. It is worked out from `feedFrom`. */
  readonly feedPlan?: string;
}

type Rule = readonly [expected: string, holds: (value: unknown) => boolean];

const MODULE = /^[\p{L}\d_][\p{L}\d_-]*(\.[\p{L}\d_-]+)*$/u;

const isText = (value: unknown) => typeof value === 'string';
const TEXT: Rule = ['a string that is not empty', (value) => isText(value) && value !== ''];
const TEXTS: Rule = ['a list of strings', (value) => Array.isArray(value) && value.every(isText)];
const FLAG: Rule = ['true or false', (value) => typeof value === 'boolean'];
const atLeast = (least: number): Rule => [
  `a whole number of at least ${least}`,
  (value) => Number.isInteger(value) && Number(value) >= least,
];
const isEnvironment = (value: unknown) =>
  value instanceof Object && !Array.isArray(value) && Object.values(value).every((v) => v === null || isText(v));

const RULES: Readonly<Record<keyof RecordOptions, Rule>> = {
  program: TEXT,
  module: ['the name of a module, such as "pkg.train"', (value) => isText(value) && MODULE.test(value)],
  command: TEXTS,
  args: TEXTS,
  python: TEXT,
  cwd: TEXT,
  env: ['an object whose values are strings or null', isEnvironment],
  recordings: TEXT,
  steps: ['a string such as "0-3,10"', isText],
  operators: TEXTS,
  cells: TEXTS,
  statisticsOnly: FLAG,
  keepSteps: atLeast(FEWEST_KEPT_STEPS),
  minFreeMb: atLeast(0),
  ranks: atLeast(1),
  logLevel: [`one of ${LOG_LEVELS.join(', ')}`, (value) => LOG_LEVELS.some((level) => level === value)],
  saveGraphs: FLAG,
  rdr: FLAG,
  memoryReuse: FLAG,
  rewind: FLAG,
  eager: FLAG,
  feedFrom: TEXT,
  mapping: TEXT,
  feedPlan: TEXT,
};

const LAST_STEP = 2 ** 31 - 1;

/** The first and last step of each part of a list. Throws a `UserError` if the text is no such list. */
export function stepSpans(steps = 'all'): [number, number][] {
  if (steps.trim() === 'all') return [[0, LAST_STEP]];
  return steps.split(/[,|]/).map((part) => {
    const [, first, dash, last] = /^\s*(\d+)\s*(?:(-)\s*(\d*)\s*)?$/.exec(part) ?? [];
    const [from, to] = [Number(first), dash ? Number(last || LAST_STEP) : Number(first)];
    if (!(from <= to && to <= LAST_STEP)) {
      throw new UserError(`"${steps}" is no list of steps. Give numbers and ranges from 0, such as 0-3,10,500-.`);
    }
    return [from, to];
  });
}

/** Any choice of what to record, or of how, needs every step dumped as it runs. */
export const mayRewind = ({
  steps,
  keepSteps,
  operators,
  cells,
  statisticsOnly,
  eager,
  feedFrom,
}: RecordOptions): boolean =>
  [steps, keepSteps, operators, cells, feedFrom].every((one) => one === undefined) && !statisticsOnly && !eager;

export const resolveIn = ({ cwd = '.' }: RecordOptions, file: string): string => path.resolve(cwd, file);

/** Throws a `UserError` for the first option that cannot work. */
export function checkOptions(options: RecordOptions): void {
  if (process.platform === 'win32') {
    throw new UserError('Recording needs Linux or macOS. On Windows, open the folder in WSL.');
  }
  for (const [name, [expected, holds]] of Object.entries(RULES)) {
    const value: unknown = options[name as keyof RecordOptions];
    if (value !== undefined && !holds(value)) throw new UserError(`"${name}" must be ${expected}.`);
  }
  const { program, module, command, ranks } = options;
  if ([program, module, command].filter(Boolean).length !== 1) {
    throw new UserError('Give either a "program" or a "module" to record, not both.');
  }
  if (command && ranks) throw new UserError('--ranks is for a script or a module. A command starts its own ranks.');
  const folder = resolveIn(options, '.');
  if (!statusOf(folder)?.isDirectory()) throw new UserError(`The working folder ${folder} does not exist.`);
  if (program) checkScript(program, resolveIn(options, program));
}

const statusOf = (file: string) => (fs.existsSync(file) ? fs.statSync(file) : undefined);

function checkScript(name: string, script: string): void {
  const asCommand = (command: string) => `To record a command, put -- before it: graphstep record -- ${command} ...`;
  if (/\.(ba|z)?sh$/.test(name)) throw new UserError(`${name} is a shell script. ${asCommand(`bash ${name}`)}`);
  if (statusOf(script)?.isFile()) return;
  const isLauncher = /^(msrun|mpirun|pytest|(ba|z)?sh|python[\d.]*)$/.test(name);
  throw new UserError(`The script ${script} is not a file.${isLauncher ? ` ${asCommand(name)}` : ''}`);
}
