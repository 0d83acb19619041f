import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { UserError } from '../common/errors';

/** The file appears only when it is complete. */
export async function writeStreamed(
  file: string,
  content: AsyncIterable<string | Uint8Array>,
  signal?: AbortSignal,
): Promise<void> {
  const partial = path.join(path.dirname(file), `${randomUUID()}.partial`);
  try {
    await fs.writeFile(partial, content);
    await fs.rename(partial, file);
  } catch (error) {
    await fs.unlink(partial).catch(() => undefined);
    if (error instanceof UserError || signal?.aborted) throw error;
    throw new UserError(`Cannot write ${file}: ${(error as Error).message.split(',')[0]}.`);
  }
}
