/** Watchpoints in the protocol's terms: exception filters, function and data breakpoints, and checks of the whole run. */
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { UserError } from '../../analyzer/common/errors';
import { Breakpoint } from '../../analyzer/replay/rules/breakpoint';
import { CHECKBOXES, checkboxRule } from '../../analyzer/replay/rules/checkboxes';
import { DIVERGES, divergenceRule } from '../../analyzer/replay/rules/divergence';
import { nodeTrigger } from '../../analyzer/replay/rules/node-trigger';
import { StepRule } from '../../analyzer/replay/rules/step-rule';
import { watchpointTest } from '../../analyzer/replay/rules/step-tests';
import { isWatchpointText, parseWatchpoint } from '../../analyzer/watch';
import type { Binder } from '../breakpoints';
import type { Feature } from '../feature';
import type { CustomHandlers } from '../../protocol/adapter';
import { bindData, dataBreakpointInfo } from './data';
import { goToHit, goToNode } from './jumps';
import { BASELINE_FILTER } from '../../protocol/adapter/watch';
import { RunCheck } from './run-check';

const CAPABILITIES: Dap.Capabilities = {
  supportsFunctionBreakpoints: true,
  supportsDataBreakpoints: true,
  supportsExceptionFilterOptions: true,
  exceptionBreakpointFilters: [...CHECKBOXES, { ...DIVERGES, id: BASELINE_FILTER, isDefault: true }].map(
    ({ id, label, description, isDefault = false, example }) => ({
      filter: id,
      label,
      description,
      default: isDefault,
      supportsCondition: true,
      conditionDescription: `Settings, such as ${example}`,
    }),
  ),
};

const bindCheckbox: Binder<Dap.ExceptionFilterOptions> = (program, { filterId, condition }) => {
  if (filterId === BASELINE_FILTER) return { rule: divergenceRule(program, condition) };
  const checkbox = CHECKBOXES.find(({ id }) => id === filterId);
  if (!checkbox) throw new UserError(`There is no filter ${filterId}.`);
  return { rule: checkboxRule(program, checkbox, condition) };
};

/** The name gives the nodes to stop at, or is a watchpoint on the whole run. */
const bindFunction: Binder<Dap.FunctionBreakpoint> = (program, request) => {
  const name = request.name.trim();
  if (!name) throw new UserError("Give a node's name, an operator type, a /regex/ or a watchpoint.");
  if (!isWatchpointText(name)) return { rule: new Breakpoint(program, nodeTrigger(program, name), request) };
  if (request.condition?.trim() || request.hitCondition?.trim()) {
    throw new UserError('A watchpoint on the whole run takes no condition or hit count. Put settings in its brackets.');
  }
  const watchpoint = parseWatchpoint(name);
  const test = watchpointTest(program, [watchpoint], 'dropped');
  return { rule: new StepRule(program, 'function breakpoint', watchpoint.text, test) };
};

export const watchFeature: Feature = (session) => {
  const { breakpoints } = session;
  const check = new RunCheck(session);
  const custom: CustomHandlers = {
    'graphstep/checkRun': () => check.run(),
    'graphstep/cancelCheck': () => check.cancel(),
    'graphstep/goToHit': (hit) => goToHit(session, hit),
    'graphstep/goToNode': (pointer) => goToNode(session, pointer),
  };
  return {
    capabilities: CAPABILITIES,
    handlers: {
      ...custom,
      setExceptionBreakpoints: ({ filters = [], filterOptions = [] }: Dap.SetExceptionBreakpointsArguments) => {
        const requests = [...filters.map((filterId) => ({ filterId })), ...filterOptions];
        return { breakpoints: breakpoints.replace('checkboxes', requests, bindCheckbox) };
      },
      setFunctionBreakpoints: (args: Dap.SetFunctionBreakpointsArguments) => ({
        breakpoints: breakpoints.replace('functions', args.breakpoints, bindFunction),
      }),
      dataBreakpointInfo: (args: Dap.DataBreakpointInfoArguments) => dataBreakpointInfo(session, args),
      setDataBreakpoints: (args: Dap.SetDataBreakpointsArguments) => ({
        breakpoints: breakpoints.replace('data', args.breakpoints, bindData),
      }),
    },
  };
};
