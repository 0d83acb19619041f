/** The requests of the tensor viewer and the timeline. The viewer's elements are read by another process. */
import type { Feature } from '../feature';
import type { CustomHandlers } from '../../protocol/adapter';
import { answerTimeline } from '../timeline';
import { locate } from './content';
import { subjectOf } from './subjects';

export const tensorFeature: Feature = (session) => ({
  handlers: {
    'graphstep/tensorSubject': ({ pointer, scratch }) => subjectOf(session, pointer, scratch),
    'graphstep/tensorContent': (args) => locate(session.target.program, args),
    'graphstep/timeline': (request) => answerTimeline(session.target.program, session.breakpoints.rules(), request),
  } satisfies CustomHandlers,
});
