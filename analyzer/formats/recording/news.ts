/** What the recorder says that belongs in a recording's manifest. Several ranks may say the same. */
import type { Rewind, Symptom } from '../../run/run';
import type { Manifest } from './fields';

const MOST_NOTED = 100;

type RewindNews =
  | { event: 'waiting' | 'standstill'; step: number }
  | { event: 'rewound'; step: number; agrees: boolean }
  | ({ event: 'unexplained' } & Symptom);

export type News =
  | RewindNews
  | { event: 'unrecorded'; program: string }
  | { event: 'compiling'; name: string; version: string; device: string; mode: string }
  | { event: 'eager'; place: string }
  | { event: 'weights'; broken: string[] };

function rewindAfter(rewind: Rewind = { differing: [], unexplained: [] }, report: RewindNews): Rewind {
  const { differing, unexplained, lacksStart } = rewind;
  const { step } = report;
  switch (report.event) {
    case 'waiting':
      return { ...rewind, lacksStart: lacksStart ?? step === 0 };
    case 'standstill':
      return { ...rewind, standstill: step };
    case 'rewound':
      return {
        ...rewind,
        lacksStart: lacksStart && step !== 0,
        differing: report.agrees || differing.includes(step) ? differing : [...differing, step],
      };
    case 'unexplained': {
      const { tensors, isLasting, failure } = report;
      if (unexplained.some((known) => known.step === step && (known.isLasting || !isLasting))) return rewind;
      return {
        ...rewind,
        unexplained: [...unexplained.slice(0, MOST_NOTED - 1), { step, tensors, isLasting, failure }],
      };
    }
  }
}

/** The fields that change. Nothing does for a report of another kind. */
export function factsIn(report: { readonly event: string }, manifest: Manifest): Partial<Manifest> | undefined {
  const news = report as News;
  switch (news.event) {
    case 'unrecorded':
      return { unrecorded: [...(manifest.unrecorded ?? []), news.program] };
    case 'compiling':
      return { mode: news.mode, framework: { name: news.name, version: news.version, device: news.device } };
    case 'eager':
      return { eager: news.place };
    case 'weights':
      return { brokenWeights: news.broken };
    case 'waiting':
    case 'standstill':
    case 'rewound':
    case 'unexplained':
      return { rewind: rewindAfter(manifest.rewind, news) };
    default:
      return undefined;
  }
}
