import { UserError } from '../analyzer/common/errors';

/** Ends a request that the client has cancelled. */
export class Cancelled extends UserError {
  constructor() {
    super('Cancelled.');
  }
}

/** The words for a failure. One that the user did not cause is marked as a defect of ours. */
export function explain(error: unknown): string {
  if (error instanceof UserError) return error.message;
  return `Internal error in Graphstep: ${error instanceof Error ? (error.stack ?? error.message) : String(error)}`;
}
