/** A recorded run: ranks, steps and handles to tensors. Everything is read on first use, and nothing is written. */
import type { Reading, RecordedStatistics, StoredTensor } from '../tensor/types';
import type { Arithmetic } from './arithmetic';
import type { Dialect } from './dialect';
import type { Graph, GraphNode, Port, RecordedFrame } from './graph';
import type { CallTrace, TracedObject, TraceEvent } from './trace';

/** Something in the dump that could not be read. The rest still opens. */
export interface Problem {
  readonly file: string;
  readonly cause: string;
}

export const problemText = ({ file, cause }: Problem): string => `${file}: ${cause}`;

export interface Run {
  /** The folder that holds the ranks. */
  readonly root: string;
  readonly framework: string;
  readonly version?: string;
  readonly device?: string;
  /** How the framework's Python interface turns into graph nodes. */
  readonly dialect: Dialect;
  /** In ascending order. */
  readonly ranks: readonly Rank[];
  /** The problems met so far, each once. The list grows as more of the dump is read. */
  readonly problems: readonly Problem[];
  /** The older dumps under the folder that was opened, newest first. */
  readonly otherDumps: readonly string[];
  /** The copies that a recording keeps of the user's files, by the path that each had during the run. */
  readonly sourceCopies?: ReadonlyMap<string, string>;
  /** How the script was run, if Graphstep recorded it. Like the rest of a dump, this is untrusted text. */
  readonly recording?: RecordingNotes;
  /** Set where it was opened while its steps were still being written. */
  readonly isGrowing?: boolean;
  /** Set where stacks may be empty and cells' names known. Call it before any graph is read. */
  readonly useCallSites?: (find: CallSiteFinder) => void;
}

/** The lines, in order, on which a cell of the class `owner` calls the one that it keeps as `attribute`. */
export type CallSiteFinder = (cell: {
  readonly owner?: string;
  readonly attribute: string;
}) => readonly RecordedFrame[];

/** A NaN or Inf that a step showed while it was not dumped, and that no second run showed again. */
export interface Symptom {
  readonly step: number;
  /** The results and weights that held it. */
  readonly tensors: readonly string[];
  /** Whether a trainable weight is among them. */
  readonly isLasting: boolean;
  /** Why there was no whole second run. */
  readonly failure?: string | null;
}

export interface Rewind {
  /** Whether step 0 ran without a dump and never again. The eager code before it may be in the recording all the same. */
  readonly lacksStart?: boolean;
  /** The steps whose second run gave other numbers than the training. */
  readonly differing: readonly number[];
  /** The first few. */
  readonly unexplained: readonly Symptom[];
  /** The step from which to the end no weight was trained, where that is no mere pause. */
  readonly standstill?: number;
}

export interface Feeding {
  /** When the reference was started, which tells it from other recordings. */
  readonly reference: string;
  /** The reference's name for each weight. */
  readonly weights: Readonly<Record<string, string>>;
  /** The script's first steps, run eagerly with each layer given the reference's values. */
  readonly isolated?: () => Run | undefined;
}

/** The single numbers that a compiled call returned in the training itself. */
export interface CallResults {
  /** The same for all calls of one compiled function. */
  readonly graph: number;
  readonly trains: boolean;
  readonly values: readonly number[];
}

export interface RecordingNotes {
  /** The script, by its path during the run. */
  readonly program: string;
  /** The interpreter, by its path during the run. */
  readonly python?: string;
  /** `graph`, `pynative` where only `@jit` functions are compiled, or `eager` where nothing is. */
  readonly mode?: string;
  readonly os: string;
  /** How many steps the script ran, recorded or not. */
  readonly steps?: number;
  /** Absent until the script has ended. */
  readonly exitCode?: number;
  /** Whether Graphstep or the user ended the script. */
  readonly wasStopped?: boolean;
  /** The first place, such as `train.py:12`, at which eager code computed between compiled calls and left no values. */
  readonly eager?: string;
  /** The weights that held NaN when the script ended. */
  readonly brokenWeights?: readonly string[];
  /** The scripts of further processes that ran compiled code, after another had become the recorded one. */
  readonly unrecorded?: readonly string[];
  /** Set where the script ran steps without a dump. Those of them that there are were recorded in second runs. */
  readonly rewind?: Rewind;
  /** In ISO 8601. */
  readonly startedAt?: string;
  /** Set where the script started from another recording's weights, and was given its batches. */
  readonly fed?: Feeding;
  /** By step, dumped or not, for a script that could train without a dump. */
  readonly resultsOf?: (rank: Rank) => ReadonlyMap<number, readonly CallResults[]>;
  /** What the training loop calls a compiled call, such as `epoch 2, validation batch 5`. */
  readonly batchOf?: (call: CompiledCall) => string | undefined;
}

export interface Rank {
  readonly id: number;
  /** That of its run. */
  readonly dialect: Dialect;
  /** Some of its tensors may be marked as coming from a device that `saturates`. */
  readonly maySaturate?: boolean;
  /** Some of its values are what-if ones, of which its files say nothing. */
  readonly hasWhatIf?: boolean;
  graphs(): readonly Graph[];
  /** The events of a recording's trace that its graphs hold, whether or not a recorded step reached them. */
  events?(): readonly TraceEvent[];
  /** The objects of that trace whose construction was seen, each as it first was. Optimizers and losses are among them. */
  objects?(): readonly TracedObject[];
  /** The dumped step numbers in ascending order, perhaps with gaps. */
  stepNumbers(): readonly number[];
  /** True only for one of those, and faster than listing them. */
  surelyHas?(step: number): boolean;
  /** Lists the step's files. The last few steps asked for are cached. */
  step(number: number): Step;
  /** Every tensor that the step recorded, without joining any to a node. It opens no tensor file. */
  recordings(step: number): readonly Recording[];
  /** What was measured of the step's tensors before they were left behind, by keys that only the watchpoints know. */
  measurements?(step: number): Measurements;
  /** True if the dump shows, without any tensor being read, that the step is whole and holds no NaN or Inf. */
  isKnownFinite?(step: number): boolean;
  /**
   * Equal for steps that hold the same operators' tensors, whole and of the same types and shapes, of which the same
   * are finite. If one has no NaN, no Inf and no gap, then neither has the other. It reads no tensor.
   */
  likeness?(step: number): string | undefined;
}

/** One tensor as it was written. Its node is not known, and its shape may be that of a view's source. */
export interface Recording {
  readonly file: string;
  /** The same for the file that the same operator writes for the same slot in another step or turn of a loop. */
  readonly series: string;
  /** As for its tensor. */
  readonly overflowed?: boolean;
  read(): Reading;
}

export interface Step {
  readonly rank: Rank;
  readonly number: number;
  /** The compiled calls filed under this step, in the order they ran. */
  readonly calls: readonly CompiledCall[];
}

/** One call of compiled code from Python. Control flow splits it into several graph runs. */
export interface CompiledCall {
  readonly step: Step;
  /** In the order they ran. A loop body appears once for each turn. */
  readonly runs: readonly GraphRun[];
  /** Absent unless Graphstep recorded the call's lines. They are then inferred. */
  trace?(): CallTrace | undefined;
}

export interface GraphRun {
  readonly call: CompiledCall;
  readonly graph: Graph;
  /** Set when some values of this step are what-if ones: the same run as it was recorded. */
  readonly recorded?: GraphRun;
  /** The operators known to have been launched, in the order they ran. */
  launched(): readonly GraphNode[];
  /** When the node ran, in the dump's own clock, if it left a file. */
  timeOf(node: GraphNode): number | undefined;
  /**
   * The value of a port, from whichever file holds it. A weight gives the value that the call began with.
   * The reading is missing, never a guess, when the file cannot be told from another node's.
   */
  output(port: Port): Reading;
  /** The value that `node` read as the operand at `position`, before any overwriting by the node itself. */
  operand(node: GraphNode, position: number): Reading;
  /** A weight's value after the call. */
  updated(weight: GraphNode): Reading;
}

/** One operator in one run of its graph. */
export interface Launch {
  readonly run: GraphRun;
  readonly node: GraphNode;
}

export const arithmeticOf = ({ run, node }: Launch): Arithmetic => run.call.step.rank.dialect.arithmetic(node);

export type Measurements = ReadonlyMap<string, readonly number[]>;

/** Where an index goes, and what it keeps besides statistics. */
export interface IndexPlan {
  readonly out: string;
  /** Differs between plans that measure different things. */
  readonly key: string;
  measure(step: Step): Promise<Measurements>;
}

/** Gives an error in place of a tensor that cannot be read. */
export type Measure = (tensors: readonly StoredTensor[]) => Promise<(RecordedStatistics | Error)[]>;
