/** Passes each request to the owner of the state that it concerns. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { UserError } from '../analyzer/common/errors';
import { framesAt, type Frame } from '../analyzer/replay/frame';
import type { Run } from '../analyzer/run/run';
import { Breakpoints } from './breakpoints';
import { localPath, type Client } from './client';
import { compareFeature } from './compare';
import { consoleFeature } from './console';
import { Edits } from './edits';
import { Evaluation } from './evaluation';
import { Execution } from './execution';
import { Cancelled } from './errors';
import type { Feature, Handler } from './feature';
import { tokensAt } from './hover';
import { inlineValues } from './inline-values';
import { Listings, NOT_IN_LISTING } from './listings';
import { handlePanelRequest } from './panel';
import type { CustomHandlers, LaunchAttributes } from '../protocol/adapter';
import { Live, STARTING_THREADS } from './record/live';
import { isLive } from './record/start';
import { Stack } from './stack';
import { exceptionInfo } from './stopped';
import { Target } from './target';
import { Tasks } from './tasks';
import { traceFeature } from './trace';
import { watchFeature } from './watch';
import { whatIfFeature } from './what-if';
import { tensorFeature } from './tensor';
import { Variables } from './variables';

const CAPABILITIES: Dap.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsStepBack: true,
  supportsSteppingGranularity: true,
  supportsRestartRequest: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsCompletionsRequest: true,
  supportsExceptionInfoRequest: true,
  supportsCancelRequest: true,
  supportsANSIStyling: true,
  completionTriggerCharacters: ['.'],
};

const FEATURES = [watchFeature, traceFeature, compareFeature, consoleFeature, whatIfFeature, tensorFeature];

/** These replace what other requests work on, so later requests wait for them. */
const EXCLUSIVE = new Set(['launch', 'attach', 'restart', 'setBreakpoints', 'graphstep/hoverRange']);

const NOT_AS_IT_RAN = {
  ...NOT_IN_LISTING,
  message: 'The text that ran takes no breakpoints. Set them in your own file.',
};

export class Router {
  private readonly listings = new Listings();
  private readonly variables: Variables;
  private readonly tasks: Tasks;
  private readonly target: Target;
  private readonly breakpoints: Breakpoints;
  private readonly stack: Stack;
  private readonly execution: Execution;
  private readonly evaluation: Evaluation;
  private readonly live: Live;
  private readonly edits: Edits;
  private readonly handlers: Map<string, Handler>;
  private readonly features: readonly ReturnType<Feature>[];
  private readonly capabilities: Dap.Capabilities;
  private exclusive: Promise<unknown> = Promise.resolve();
  private configured = false;
  private launched: LaunchAttributes = {};

  constructor(
    private readonly client: Client,
    private readonly shutDown: () => void,
    withoutFilters: readonly string[] = [],
  ) {
    this.variables = new Variables(client);
    this.tasks = new Tasks(client);
    this.target = new Target(client);
    this.breakpoints = new Breakpoints(client, this.target);
    this.stack = new Stack(client, this.target, this.listings);
    this.evaluation = new Evaluation(client, this.variables, this.target);
    this.execution = new Execution(client, this.target, () => {
      this.stack.clear();
      this.variables.clear();
      this.edits.report();
    });
    const { target, breakpoints, execution, variables, evaluation, tasks } = this;
    const parts = {
      client,
      target,
      breakpoints,
      execution,
      variables,
      evaluation,
      tasks,
      frame: this.frame.bind(this),
      showRun: this.reread.bind(this),
    };
    this.live = new Live(parts, this.show.bind(this));
    this.edits = new Edits(parts);
    const features = (this.features = FEATURES.map((feature) => feature(parts)));
    const own = {
      ...this.lifecycle(),
      ...this.motion(),
      ...this.inspection(),
      ...this.custom(),
      ...this.edits.handlers(),
    };
    this.handlers = new Map([own, ...features.map(({ handlers }) => handlers)].flatMap((all) => Object.entries(all)));
    const offered = features.reduce((all, { capabilities }) => ({ ...all, ...capabilities }), CAPABILITIES);
    const filters = offered.exceptionBreakpointFilters?.filter(({ filter }) => !withoutFilters.includes(filter));
    this.capabilities = { ...offered, exceptionBreakpointFilters: filters };
  }

  /** The body of the response. `signal` cancels the request, which may still succeed. */
  async handle(command: string, args: unknown, signal = new AbortController().signal): Promise<unknown> {
    const handler = this.handlers.get(command);
    if (!handler) throw new UserError(`The request "${command}" is not supported.`);
    const body = this.exclusive.then(() => {
      signal.throwIfAborted();
      this.edits.poll();
      return handler((args ?? {}) as never, signal);
    });
    if (EXCLUSIVE.has(command)) this.exclusive = body.catch(() => undefined);
    try {
      return await body;
    } catch (error) {
      throw signal.aborted ? new Cancelled() : error;
    } finally {
      this.target.reportProblems();
    }
  }

  private lifecycle() {
    return {
      initialize: (args: Dap.InitializeRequestArguments) => {
        this.client.configure(args);
        setImmediate(() => this.client.emit('initialized', undefined));
        return this.capabilities;
      },
      launch: (args: LaunchAttributes) => this.launch(args),
      attach: (args: LaunchAttributes) => this.launch({ ...args, request: 'attach' }),
      restart: (args: { arguments?: LaunchAttributes }) => this.restart(args.arguments),
      setBreakpoints: async (args: Dap.SetBreakpointsArguments) => ({ breakpoints: await this.setBreakpoints(args) }),
      configurationDone: () => {
        this.configured = true;
        if (this.target.isOpen) this.execution.start();
      },
      cancel: ({ progressId }: Dap.CancelArguments) => this.tasks.cancel(progressId),
      disconnect: async () => {
        await Promise.all([this.execution.halt(), this.live.close()]);
        this.shutDown();
      },
    };
  }

  private motion() {
    const { execution } = this;
    return {
      continue: () => {
        execution.continue(1);
        return { allThreadsContinued: true };
      },
      reverseContinue: () => execution.continue(-1),
      next: (args: Dap.NextArguments) => execution.step('over', args),
      stepIn: (args: Dap.StepInArguments) => execution.step('in', args),
      stepOut: (args: Dap.StepOutArguments) => execution.step('out', args),
      stepBack: (args: Dap.StepBackArguments) => execution.step('back', args),
      pause: () => (this.live.isStarting ? this.live.pauseAtFirstStep() : execution.pause()),
    };
  }

  private inspection() {
    return {
      threads: () => ({
        threads: this.live.isStarting ? STARTING_THREADS : this.execution.announcer.ordered(this.stack.threads()),
      }),
      stackTrace: (args: Dap.StackTraceArguments) => this.stackTrace(args),
      exceptionInfo: () => exceptionInfo(this.target.replay.stop),
      source: ({ source, sourceReference }: Dap.SourceArguments) =>
        this.source(source?.sourceReference ?? sourceReference),
      scopes: ({ frameId }: Dap.ScopesArguments) => {
        const frame = this.frame(frameId);
        // The protocol has no word of which thread the user selected, but clients ask for its scopes.
        this.execution.view(frame.position.plan.step.rank);
        return { scopes: this.variables.scopes(this.target.program, frame) };
      },
      variables: async (args: Dap.VariablesArguments) => ({ variables: await this.variables.list(args) }),
      evaluate: (args: Dap.EvaluateArguments, signal: AbortSignal) =>
        args.context === 'repl' && this.live.type(args.expression)
          ? { result: '', variablesReference: 0 }
          : this.evaluate(this.frame(args.frameId), args, signal),
    };
  }

  private custom(): CustomHandlers {
    return {
      'graphstep/dump': () => ({
        root: this.target.isOpen ? this.target.recorded.root : undefined,
        runsScript: this.launched.request !== 'attach' && this.live.isRunning,
      }),
      'graphstep/repeatQuietly': () => this.execution.announcer.repeatQuietly(),
      'graphstep/repeatValues': () => this.client.emit('invalidated', { areas: ['variables'] }),
      'graphstep/endQuietStop': ({ isShown }) => this.execution.announcer.endQuietStop(isShown),
      'graphstep/steps': () => this.execution.steps(),
      'graphstep/goToStep': ({ step }) => this.execution.goToStep(step),
      'graphstep/setKernelStepping': ({ enabled }) => this.execution.setKernelStepping(enabled),
      'graphstep/inlineValues': ({ frameId, file }) => inlineValues(this.frame(frameId), file && localPath(file)),
      'graphstep/hoverRange': async ({ line, column, ...args }) => {
        const file = localPath(args.file);
        if (this.target.learnOf(file, { replace: false })) await this.reread();
        const [token] = tokensAt(this.frame(), line, column, file);
        if (!token) return undefined;
        const { location } = token;
        const range = {
          line: location.line,
          column: location.column,
          endLine: location.endLine,
          endColumn: location.endColumn,
        };
        return { range, text: token.text };
      },
      'graphstep/panel': (request) =>
        handlePanelRequest({ program: this.target.program, run: this.execution.position.moment.run }, request),
    };
  }

  /** The frames of a stop are made once, and an edit may have moved them since. */
  private stackTrace(args: Dap.StackTraceArguments): Dap.StackTraceResponse['body'] {
    const { stackFrames, totalFrames } = this.stack.trace(args);
    const moved = stackFrames.map((frame) => {
      const visit = frame.source && this.stack.frame(frame.id).visit;
      return visit ? { ...frame, ...this.client.place(visit.location) } : frame;
    });
    this.execution.announcer.noteFrames(args.threadId, moved);
    return { stackFrames: moved, totalFrames };
  }

  private source(reference: number): Dap.SourceResponse['body'] {
    const file = this.client.fileOf(reference);
    if (file === undefined) return { content: this.listings.text(reference) };
    return { content: this.target.program.linesOf(file).join('\n'), mimeType: 'text/x-python' };
  }

  private evaluate(frame: Frame, args: Dap.EvaluateArguments, signal: AbortSignal) {
    for (const { intercept } of args.context === 'repl' ? this.features : []) {
      const answer = intercept?.(frame, args, signal);
      if (answer) return answer;
    }
    return this.evaluation.evaluate(frame, args, signal);
  }

  /** The innermost frame of the rank in view, unless the request names another. */
  private frame(id?: number): Frame {
    return id ? this.stack.frame(id) : framesAt(this.execution.position)[0];
  }

  private async launch(attributes: LaunchAttributes): Promise<void> {
    if (isLive(attributes) || isLive(this.launched)) await Promise.all([this.execution.halt(), this.live.close()]);
    await (isLive(attributes) ? this.live.open(attributes) : this.show(attributes));
    this.launched = attributes;
  }

  /** A configuration that names what to open is complete. Anything less only changes the last one. */
  private async restart(latest: LaunchAttributes = {}): Promise<void> {
    const isComplete = (latest.dump ?? latest.program ?? latest.module) !== undefined;
    await this.execution.leave();
    try {
      await this.launch({ ...(isComplete ? { request: this.launched.request } : this.launched), ...latest });
    } catch (error) {
      if (this.target.isOpen && this.configured) this.execution.refresh();
      throw error;
    }
  }

  private async show(attributes: LaunchAttributes, growing?: Run): Promise<void> {
    await this.target.open(attributes, this.breakpoints, growing);
    this.breakpoints.rebind();
    if (this.configured) this.execution.start();
  }

  private async setBreakpoints(args: Dap.SetBreakpointsArguments): Promise<Dap.Breakpoint[]> {
    const { source, lines = [], breakpoints = lines.map((line) => ({ line })) } = args;
    if (this.client.fileOf(source.sourceReference ?? 0)) return breakpoints.map(() => NOT_AS_IT_RAN);
    if (source.sourceReference || !source.path) return breakpoints.map(() => NOT_IN_LISTING);
    const file = localPath(source.path);
    if (breakpoints.length > 0 && this.target.learnOf(file, { replace: true })) await this.reread();
    return this.breakpoints.set(file, breakpoints);
  }

  private async reread(run?: Run): Promise<void> {
    await this.execution.halt();
    await this.target.reread(run);
    this.breakpoints.rebind();
    if (this.configured) this.execution.refresh();
  }
}
