/** Code 1 is kept for findings, as of a check that fails. */
export const ExitCode = { clean: 0, couldNotTell: 2 } as const;
export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];
