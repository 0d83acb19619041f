import { asSyntheticStatistics, editSettings } from '../support/synthetic-dump';

/** A SYNTHETIC statistics dump. It has rows for float32 tensors alone, so it says that operators were selected. */
export function asSelectedStatistics(dump: string): string {
  editSettings(dump, (settings) => (settings.common_dump_settings.dump_mode = 1));
  return asSyntheticStatistics(dump);
}
