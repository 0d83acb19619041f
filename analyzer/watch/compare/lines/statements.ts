/** The statements that a compiled call ran, as a tree of the calls of the user's functions. */
import { ensure, once } from '../../../common/collections';
import type { CompiledCall, GraphRun, Launch } from '../../../run/run';
import type { Program, Visit } from '../../../source';
import { codeAt } from '../locator';

export interface Statement {
  readonly visit: Visit;
  readonly frame: Frame;
  /** Its first line. */
  readonly code: string;
  /** All of it, without comments and spaces. */
  readonly text: string;
  /** Set for the header of a branch or a loop. That of a `for` includes its variables. */
  readonly header?: string;
  readonly launches: readonly Launch[];
  readonly launchBefore?: Launch;
  readonly run: GraphRun;
  readonly callees: Frame[];
  /** The names and attribute chains in it, such as `self.fc`. */
  reads(): readonly string[];
  writes(): readonly string[];
  /** Whether the source of its function has a statement with that text, run or not. */
  hasInFunction(text: string): boolean;
}

/** One call of a function. */
export interface Frame {
  readonly name: string;
  readonly caller?: Statement;
  readonly statements: Statement[];
}

const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#.*/g;
const TARGETS = /^for\b(.*?)\bin\b|^([\p{ID_Continue}\s,()*]+)=(?!=)/su;
const CHAIN = /(?<![\p{ID_Continue}.])[\p{ID_Start}_][\p{ID_Continue}.]*(?![\p{ID_Continue}.]|\s*=(?!=))/gu;

/** What two spellings of the same code have in common. */
export const plainCode = (code: string): string =>
  code.replace(STRING_OR_COMMENT, (_, text: string = '') => text.replaceAll("'", '"')).replace(/\s+/g, '');

function statementOf(code: string, visit: Visit): Pick<Statement, 'text' | 'header' | 'reads' | 'writes'> {
  const bare = code.replace(STRING_OR_COMMENT, '');
  const [assignment = '', loop, plain] = /\*=$/.test(TARGETS.exec(bare)?.[0] ?? '') ? [] : (TARGETS.exec(bare) ?? []);
  const chainsIn = (text = ''): string[] => [...new Set(text.match(CHAIN))];
  const changedInPlace = /^(\w+)\s*(?:[-+*/@]=|\.(?:append|extend|insert)\(|\[.*\]\s*=(?!=))/.exec(bare)?.[1];
  return {
    text: plainCode(code),
    header: loop === undefined ? /^(if|elif|while)\b/.exec(bare)?.[0] : plainCode(assignment),
    reads: once(() => chainsIn(bare.slice(assignment.length))),
    writes: once(() => visit.changed?.() ?? chainsIn(loop ?? plain ?? changedInPlace)),
  };
}

/** The plain code of the function that has a line, with a line break around each statement. */
function functionAround(lines: readonly string[], line: number): string {
  const isHead = (text: string): boolean => /^\s*(def|class)\s/.test(text);
  const end = lines.findIndex((text, i) => i >= line && isHead(text));
  const body = lines.slice(Math.max(0, lines.slice(0, line).findLastIndex(isHead)), end < 0 ? undefined : end);
  let depth = 0;
  const ended = (text: string): string => {
    depth += (text.match(/[([{]/g)?.length ?? 0) - (text.match(/[)\]}]/g)?.length ?? 0);
    return depth > 0 ? text : `${text}\n`;
  };
  return body.map(plainCode).map(ended).join('');
}

/** The frames that the framework's own code called. */
export function framesOf(program: Program, call: CompiledCall): Frame[] {
  const outermost: Frame[] = [];
  const frames = new Map<object, Frame>();
  const statements = new Map<object | undefined, Statement>();
  let launchBefore: Launch | undefined;
  for (const { pass, visit, run, launches } of program.moments(call.step)) {
    const identity = visit?.identity;
    if (pass !== 'forward' || !visit || !identity || run.call !== call || statements.has(identity.line)) continue;
    const caller = statements.get(visit.caller?.identity?.line);
    // The lines that declared a model's layers are taken as one function.
    const frame = ensure(frames, visit.isDeclaration ? (caller ?? outermost) : identity.call, (): Frame => {
      const name = visit.isDeclaration ? '' : `${visit.functionName} ${visit.instance ?? ''}`;
      const made = { name, caller, statements: [] };
      (caller?.callees ?? outermost).push(made);
      return made;
    });
    const { file, line, endLine } = visit.location;
    const code = codeAt(program, file, line, endLine);
    const statement: Statement = {
      ...statementOf(code, visit),
      ...{ visit, frame, launches, launchBefore, run, callees: [], code: code.split('\n')[0]! },
      hasInFunction: (text) => functionAround(program.linesOf(file), line).includes(`\n${text}\n`),
    };
    launchBefore = launches.at(-1) ?? launchBefore;
    frame.statements.push(statement);
    statements.set(identity.line, statement);
  }
  return outermost;
}
