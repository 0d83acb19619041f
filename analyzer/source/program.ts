/** The run as Python would have stepped through it. This is all that the layers above know of source mapping. */
import type { Graph, GraphNode, Pass, RecordedFrame } from '../run/graph';
import type { GraphRun, Launch, Rank, Run, Step } from '../run/run';
import type { Scope, Value } from '../tensor/value';
import type { SearchOptions } from './files/locate';
import type { SourceTexts } from './files/texts';

export interface SourceOptions extends SearchOptions {
  /** The text that files have now. Without it, they are taken as they are on the disk when first needed. */
  readonly texts?: SourceTexts;
}

/**
 * A range of a local file as it is now. What has been edited since the run stands in the text that ran, whose name is
 * `asItRan(file)`. Lines count from 1, columns count UTF-16 units from 0, and the end is exclusive.
 */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** One execution of one statement: a frame of the call stack. */
export interface Visit {
  /** Such as `Block.construct`. */
  readonly functionName: string;
  /** The path of the cell or layer that is running, such as `layers.2.blocks.0`. A whole network has none. */
  readonly instance?: string;
  /** The statement, or the header of an `if` or a loop. */
  readonly location: Location;
  /** Where the statement stood in the run, which no edit changes. Absent means at `location`. */
  readonly ranAt?: Location;
  /** Whether the user's file no longer has the statement. */
  readonly isEdited?: boolean;
  /** The visit that called this function. */
  readonly caller?: Visit;
  /** Objects that stand for this run of the statement, and for the call of the function that it is part of. */
  readonly identity?: { readonly line: object; readonly call: object };
  /** The line only declared one of the framework's layers, long before. Each such line is a call of its own. */
  readonly isDeclaration?: boolean;
  /** The number of callers. */
  readonly depth: number;
  /** The framework's frames between this function and its caller, innermost first. */
  libraryFrames(): readonly RecordedFrame[];
  /** The local variables before the statement runs. Globals can be looked up, but are not among the names. */
  readonly before: Scope;
  /** The same once the statement has run. */
  readonly after: Scope;
  /** The variables that the statement gave a value, where that was recorded. */
  changed?(): readonly string[];
  /** What a `return` statement returned. */
  returned(): Value | undefined;
  /**
   * The value of the name or attribute chain at a position in this function: as this statement saw or assigned it,
   * else as the nearest run of that token in the same call did. The location is that of the whole chain.
   * The position is one of the user's file, unless `file` names the text that ran.
   */
  valueAt(
    line: number,
    column: number,
    file?: string,
  ): { readonly location: Location; readonly value: Value; readonly text?: string } | undefined;
}

/** A place where the replay can stop. */
export interface Moment {
  readonly pass: Pass;
  /** Absent when the operators have no known line in the user's code. */
  readonly visit?: Visit;
  /** The operators that the line itself launches here, apart from those of the user's functions that it calls. */
  readonly launches: readonly Launch[];
  /** The graph run to show beside this moment. */
  readonly run: GraphRun;
}

/** Where a node belongs in the user's program. */
export interface Placement {
  /** The expression that made the node, or made its forward node. */
  readonly location?: Location;
  /** False when only the recorded stack supports `location`, so that it may be another use of the same callee. */
  readonly certain: boolean;
  /** The cells and helper functions around the node, outermost first. A cell called twice has two keys. */
  readonly groups: readonly { readonly key: string; readonly label: string; readonly className?: string }[];
  /** As for the visit of its line. */
  readonly instance?: string;
  /** For a backward node, the forward node that it differentiates, where the data flow settles it. */
  readonly forward?: GraphNode;
}

export interface SourceFile {
  readonly recordedPath: string;
  /** Absent when no local file fits. */
  readonly localPath?: string;
  /** The recorded lines whose text is no longer the same. */
  readonly changedLines: readonly number[];
  /** The lines of the local file that are new or changed, or cannot be told from those that ran. */
  readonly editedLines?: readonly number[];
  /** The file has been edited or saved since the run, and only the lines that the dump quotes can show how. */
  readonly isPartlyChecked?: boolean;
  /** A local file that may be the source, and why it cannot be read. */
  readonly unreadable?: string;
}

/** Whether a breakpoint can stop, and on which line: the first of the statement that covers the line asked for. */
export type LineStatus = { readonly line: number; readonly reason?: undefined } | { readonly reason: string };

export interface Program {
  readonly run: Run;
  /** The user's files that the trace or the recorded stacks name. */
  sources(): readonly SourceFile[];
  /** A step in replay order: for each compiled call its forward lines in source order, then the rest as recorded. */
  moments(step: Step): readonly Moment[];
  lineStatus(file: string, line: number): LineStatus;
  /** The placement of a node in the given run, or in the first dumped run of its graph. */
  placement(rank: Rank, graph: Graph, node: GraphNode, run?: GraphRun): Placement;
  /** The weights of a compiled call by name, as the call found them. */
  weights(run: GraphRun): Scope;
  /** Where a visit's `ranAt` stands now. */
  follow(ranAt: Location): Location;
  /** Where the line of a recorded frame stands now, or its recorded place if its file was not found. */
  placeOf(frame: RecordedFrame): Pick<Location, 'file' | 'line'>;
  /** The text that locations in a file count in. Empty for a path that only the dump names, which is untrusted. */
  linesOf(file: string): readonly string[];
  /** Gives the line to which later edits have moved this one, and nothing while it is changed or gone. */
  bookmark(file: string, line: number): () => number | undefined;
}

/** A program whose lines have the numbers that they had in the run. */
export type ProgramAsRun = Omit<Program, 'follow' | 'placeOf' | 'linesOf' | 'bookmark'>;
