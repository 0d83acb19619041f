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
    /** Record this many steps and end the session, with no replay. The commands that compare scripts set it. */
    readonly firstSteps?: number;
  }

  interface CustomEvents {
    /** The launch's `firstSteps` are recorded, or all that the script has. A script that fails sends none. */
    'graphstep/firstSteps': { readonly folder: string };
    /** The script has ended. The replay goes on, unless nothing was recorded. */
    'graphstep/recorded': {
      readonly folder: string;
      /** The file or folder that tells why the script failed. */
      readonly errorLog?: string;
    };
  }
}
