/** What one trace has read so far. */
import type { Arithmetic } from '../../../run/arithmetic';
import { ensure } from '../../../common/collections';
import { type GraphNode, typeOf } from '../../../run/graph';
import type { CompiledCall, Rank, Step } from '../../../run/run';
import type { Program } from '../../../source/program';
import { isInexact } from '../../../tensor/dtype';
import { CLEAN, examine, type Health, kindOf } from './health';
import { canBeBad, holdsValues, type Spot, writtenBy } from './spots';

/** Of state that ends its update finite, and so began it so. The dump has no file of it, and to confirm it takes a pass over the batch. */
export const IMPLIED: Health = { ...CLEAN };

function knownWithoutReading(spot: Spot): Health | undefined {
  const { literal } = spot.node;
  if (literal !== undefined) {
    const numbers = [literal].flat().filter((item) => typeof item === 'number');
    return { kinds: numbers.reduce((kinds, value) => kinds | kindOf(value), 0) };
  }
  if (!canBeBad(spot)) return CLEAN;
  const reading = spot.read();
  // An operator that updates a variable in place has no result whose type would show.
  const types = spot.target ? [spot.type, ...spot.node.operands.map(typeOf)] : [spot.type];
  const isTyped = types.some(({ dtype, holdsFloats }) => holdsFloats ?? (dtype && isInexact(dtype)));
  if (isTyped || reading.kind !== 'missing' || reading.damaged || reading.neverWritten) return undefined;
  // Beside results that were recorded, one with neither a type nor a file is no tensor of floats.
  return holdsValues(spot.run) ? CLEAN : undefined;
}

export const hasStep = (rank: Rank, number: number): boolean =>
  rank.surelyHas?.(number) === true || rank.stepNumbers().includes(number);

/** Holds on to the steps that it visits, because a rank may otherwise give new objects for the same step. */
export class Survey {
  private readonly steps = new Map<string, Step>();

  constructor(
    readonly program: Program,
    readonly signal?: AbortSignal,
    ...starts: readonly Step[]
  ) {
    for (const start of starts) this.steps.set(`${start.rank.id}:${start.number}`, start);
  }

  step(rank: Rank, number: number): Step {
    return ensure(this.steps, `${rank.id}:${number}`, () => rank.step(number));
  }

  /** The step of that number in each rank that has it. */
  stepsNumbered(number: number): Step[] {
    const ranks = this.program.run.ranks.filter((rank) => hasStep(rank, number));
    return ranks.map((rank) => this.step(rank, number));
  }

  /** The dumped calls before or after one, nearest first, as far as a few steps away. */
  *callsAround(call: CompiledCall, direction: 1 | -1, mostSteps = 4): Generator<CompiledCall> {
    const { rank, number, calls } = call.step;
    const inOrder = <T>(items: readonly T[]): readonly T[] => (direction > 0 ? items : items.toReversed());
    const beyond = <T>(items: readonly T[], item: T): T[] => inOrder(items).slice(inOrder(items).indexOf(item) + 1);
    yield* beyond(calls, call);
    for (const other of beyond(rank.stepNumbers(), number).slice(0, mostSteps)) {
      yield* inOrder(this.step(rank, other).calls);
    }
  }

  arithmetic(node: GraphNode): Arithmetic {
    return this.program.run.dialect.arithmetic(node);
  }

  /** Gives each spot its health, in one sweep. */
  async examine(spots: readonly Spot[]): Promise<void> {
    const updates = new Map(
      spots.flatMap((spot) => (spot.health ? [] : this.updateOfState(spot).map((one) => [spot, one] as const))),
    );
    if (updates.size > 0) await this.examine([...updates.values()]);
    for (const [spot, { health }] of updates) if (!health?.unread && !health?.kinds) spot.health = IMPLIED;
    for (const spot of spots) spot.health ??= knownWithoutReading(spot);
    const unknown = spots.filter(({ health }) => !health);
    const readings = unknown.map((spot) => spot.read());
    const healths = await examine(readings, this.signal);
    for (const [i, spot] of unknown.entries()) spot.health = healths[i];
  }

  async health(spot: Spot): Promise<Health> {
    if (!spot.health) await this.examine([spot]);
    return spot.health!;
  }

  /** The spots that hold a NaN or Inf. */
  async badAmong<S extends Spot>(spots: readonly S[]): Promise<S[]> {
    await this.examine(spots);
    return spots.filter(({ health }) => health?.kinds);
  }

  /** What became of a weight that only its own update reads, such as a momentum or a running mean. */
  private updateOfState({ run, node, target }: Spot): Spot[] {
    const [user, other] = node.kind === 'weight' && !target && run.call.runs.length === 1 ? node.consumers : [];
    if (!user || other || (user.pass !== 'optimizer' && this.arithmetic(user).formula !== 'batch-norm')) return [];
    const { formula, spread } = this.arithmetic(user);
    const replaces = spread === 'copies' || formula === 'assign' || formula === 'scatter';
    return replaces ? [] : writtenBy({ run, node: user }).filter((spot) => spot.target?.node === node);
  }
}
