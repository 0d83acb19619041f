/** Draws a small network, a way to train it, and one fault at a known line and step. */
export const FRAMEWORKS = ['mindspore', 'tensorflow'] as const;
const LOOPS = ['fit', 'custom', 'twice', 'scaled', 'eager'] as const;
const KINDS = ['forward', 'backward', 'optimizer', 'data', 'weight', 'statistic'] as const;
const BLOCKS = ['relu', 'tanh', 'sigmoid', 'residual', 'norm', 'attention', 'guard'] as const;
const FORWARD = ['log', 'sqrt', 'divide', 'exp'] as const;

export const STEPS = 4;

export interface Plan {
  readonly seed: number;
  readonly framework: (typeof FRAMEWORKS)[number];
  readonly loop: (typeof LOOPS)[number];
  readonly kind: (typeof KINDS)[number];
  readonly formula: (typeof FORWARD)[number];
  readonly blocks: readonly (typeof BLOCKS)[number][];
  /** The block that the fault comes before. */
  readonly position: number;
  readonly width: number;
  readonly step: number;
  readonly sample: number;
}

export function planOf(seed: number): Plan {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (count: number) => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    return Math.floor(((state >>> 8) / 2 ** 24) * count);
  };
  const pick = <T>(items: readonly T[]) => items[below(items.length)]!;
  const framework = FRAMEWORKS[seed % 2]!;
  const kind = KINDS[(seed >> 1) % KINDS.length]!;
  // Only a loop that the script writes itself has an update with a line of its own.
  const loop = pick(kind === 'optimizer' ? (['custom', 'twice'] as const) : LOOPS);
  const blocks = Array.from({ length: 2 + below(3) }, () => pick(BLOCKS));
  // One skipped step is what a loss scaler is for, so there the gradient is bad from the start.
  const step = kind === 'backward' && loop === 'scaled' ? 0 : below(STEPS);
  const [position, width, sample] = [below(blocks.length + 1), 3 + below(4), below(4)];
  return { seed, framework, loop, kind, formula: pick(FORWARD), blocks, position, width, step, sample };
}
