/** A breakpoint's condition: an expression, or a watchpoint such as `tensor_too_large(h, max_gt=10)`. */
import { UserError } from '../../common/errors';
import { type Moment, originOf } from '../../source';
import { evaluate, isTrue, missing, NotInDump, parseExpression, type Value } from '../../tensor';
import { checkLaunches, checkValue, isWatchpointText, parseWatchpoint, type Watchpoint } from '../../watch';
import type { NamedValue } from '../values';
import { alertOf, subjectName } from './alerts';
import type { Alert } from './stop-rule';
import type { Site } from './trigger';

/** The alerts if it holds, which an expression has none of. Throws a UserError if it cannot be told. */
export type Condition = (site: Site, signal: AbortSignal) => Promise<readonly Alert[] | undefined>;

/** There is nothing to test here, as for a comparison with the step before in the first. It is no reason to stop. */
export class Inapplicable extends UserError {}

const inFirstStep = ({ position: { plan } }: Site): boolean => plan.step.number === plan.step.rank.stepNumbers()[0];

/** Variables keep their forward values in the later passes, so only `result` can tell those passes apart. */
const appliesAt = (text: string, { kind, position }: Site): boolean =>
  kind !== 'echo' ||
  (/(?<![.\p{XID_Continue}])result(?!\p{XID_Continue})/u.test(text) &&
    !position.moment.visit?.after.names().includes('result'));

function expressionCondition(text: string): Condition {
  const expression = parseExpression(text);
  return async (site, signal) => {
    if (!appliesAt(text, site)) return undefined;
    try {
      return (await isTrue(await evaluate(expression, site.scope, signal))) ? [] : undefined;
    } catch (error) {
      const isEarly = error instanceof NotInDump && /\bprev\(/.test(text) && inFirstStep(site);
      throw isEarly ? new Inapplicable(error.message) : error;
    }
  };
}

const tensorsIn = ({ name, value }: NamedValue): NamedValue[] =>
  value.kind === 'sequence'
    ? value.items.flatMap((item, i) => tensorsIn({ name: `${name}[${i}]`, value: item }))
    : value.kind === 'tensor' || value.kind === 'missing'
      ? [{ name, value }]
      : [];

/** A watchpoint for gradients, put on a variable or a weight, is about its gradient. */
function gradientOf({ name, value }: NamedValue): NamedValue {
  const origin = originOf(value);
  if (!origin || origin.port.node.pass === 'backward') return { name, value };
  const gradient: Value | undefined = value.kind === 'tensor' ? value.gradient?.() : undefined;
  return { name: `grad(${name})`, value: gradient ?? missing('no gradient is known for it') };
}

async function testValues(watchpoint: Watchpoint, named: readonly NamedValue[], site: Site, signal: AbortSignal) {
  const { label, advice, target } = watchpoint.preset;
  const tensors = named.flatMap(tensorsIn).map((one) => (target === 'gradient' ? gradientOf(one) : one));
  const alerts: Alert[] = [];
  let failure = tensors.length === 0 ? new UserError('There is no tensor to test here.') : undefined;
  for (const { name, value } of tensors) {
    const verdict = await checkValue(watchpoint, value, signal);
    if (verdict.outcome === 'hit') alerts.push({ title: label, detail: `${name}: ${verdict.detail}`, advice });
    if (!('reason' in verdict)) continue;
    const isEarly = verdict.outcome === 'absent' && verdict.measured && inFirstStep(site);
    failure ??= new (isEarly ? Inapplicable : UserError)(`${name} cannot be tested: ${verdict.reason}`);
  }
  if (alerts.length === 0 && failure) throw failure;
  return alerts;
}

/** Whether a line at which nothing was tested will have nothing in the later passes either. */
function lacksTarget({ preset }: Watchpoint, { kind, position: { plan, moment } }: Site): boolean {
  if (kind !== 'line' || preset.target === 'tensor') return false;
  const isBackward = ({ pass, visit }: Moment) => pass === 'backward' && visit === moment.visit;
  return preset.target !== 'gradient' || !plan.moments.some(isBackward);
}

async function testOperators(watchpoint: Watchpoint, site: Site, signal: AbortSignal): Promise<Alert[]> {
  const { hits, unchecked, checked } = await checkLaunches(site.launches ?? [], [watchpoint], { signal });
  const [open] = unchecked;
  if (hits.length === 0 && open) throw new UserError(`${subjectName(open.subject)} cannot be tested: ${open.reason}`);
  if (!checked[0] && lacksTarget(watchpoint, site)) {
    throw new Inapplicable(`The dump holds no ${watchpoint.preset.target} of this line that it applies to.`);
  }
  return hits.map(alertOf);
}

function watchCondition(watchpoint: Watchpoint): Condition {
  const { subject, preset, condition, filter } = watchpoint;
  const isFiltered = Object.values(filter).some((value) => value !== undefined);
  if (subject && isFiltered) throw new UserError(`Give either ${subject.text} or a selection of nodes, not both.`);

  async function test(site: Site, signal: AbortSignal): Promise<Alert[]> {
    const values = () => testValues(watchpoint, site.values(), site, signal);
    if (subject) {
      if (!appliesAt(subject.text, site)) return [];
      const value = await evaluate(subject, site.scope, signal);
      return testValues(watchpoint, [{ name: subject.text, value }], site, signal);
    }
    if (!site.launches) return values();
    const isEcho = site.kind === 'echo';
    const operators = () => testOperators(watchpoint, site, signal);
    if (preset.target === 'weight') return isEcho ? [] : operators();
    if (isFiltered) return operators();
    if (!site.kind) return values();
    if (preset.target !== 'tensor' || condition.name === 'OperatorOverflow') return operators();
    if (condition.name !== 'TensorOverflow') return isEcho ? [] : values();
    // A line that only calls the user's own code launches nothing itself.
    const alerts = await operators();
    return alerts.length > 0 || isEcho ? alerts : values();
  }

  return async (site, signal) => {
    const alerts = await test(site, signal);
    return alerts.length > 0 ? alerts : undefined;
  };
}

/** Without a text, it holds wherever the code runs. Throws a UserError for a malformed one. */
export function parseCondition(text = ''): Condition {
  if (!text) return ({ kind }) => Promise.resolve(kind === 'echo' ? undefined : []);
  return isWatchpointText(text) ? watchCondition(parseWatchpoint(text)) : expressionCondition(text);
}
