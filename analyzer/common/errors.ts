/** A failure whose message is meant for the user: it is shown as it is, without a stack. */
export class UserError extends Error {
  override readonly name = 'UserError';
}

const SYSTEM_CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist',
  EACCES: 'there is no permission to read it',
  EISDIR: 'it is a folder',
  ENOTDIR: 'it is not a folder',
  ELOOP: 'it is a loop of symbolic links',
};

/** Why reading a file failed, as a clause that does not repeat the file's name. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return SYSTEM_CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? error.message;
}
