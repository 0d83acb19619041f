/** What recording adds to the protocol. */
import '.';

declare module '.' {
  interface LaunchAttributes {
    /** With `attach`, `dump` is a folder that another job is still writing. */
    readonly request?: string;
    /** The script to record, in place of `dump`. `RecordOptions` lists the attributes that go with it. */
    readonly program?: string;
    /** The module to record, in place of `program`, as for `python -m`. */
    readonly module?: string;
    /** Record without stopping. */
    readonly noDebug?: boolean;
  }

  interface CustomEvents {
    /** The script has ended. The replay goes on, unless nothing was recorded. */
    'graphstep/recorded': {
      readonly folder: string;
      /** The file or folder that tells why the script failed. */
      readonly errorLog?: string;
    };
  }
}
