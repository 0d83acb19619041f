export const ExitCode = { clean: 0, findings: 1, couldNotTell: 2 } as const;
export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];
