/** Gathers what the recorder says of its second runs. */
import type { Rewind } from '../run/run';
import type { Report } from './reports';

const MOST_NOTED = 100;

export const NO_REWINDS: Rewind = { recorded: 0, differing: [], unexplained: [] };

export function afterReport(
  rewind: Rewind,
  report: Extract<Report, { event: 'rewound' | 'standstill' | 'unexplained' }>,
): Rewind {
  const { recorded, differing, unexplained } = rewind;
  if (report.event === 'standstill') return { ...rewind, standstill: report.step };
  if (report.event === 'rewound') {
    return { ...rewind, recorded: recorded + 1, differing: report.agrees ? differing : [...differing, report.step] };
  }
  const { step, tensors, isLasting, failure } = report;
  return { ...rewind, unexplained: [...unexplained.slice(0, MOST_NOTED - 1), { step, tensors, isLasting, failure }] };
}
