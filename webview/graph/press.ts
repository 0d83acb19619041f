/** A browser drops a click whose element is replaced between the press and the release. */
let released = Promise.resolve();

addEventListener(
  'pointerdown',
  ({ button }) => {
    if (button !== 0) return;
    const listening = new AbortController();
    released = new Promise((resolve) => {
      const end = (): void => {
        listening.abort();
        // The click follows in the same task.
        setTimeout(resolve);
      };
      for (const name of ['pointerup', 'pointercancel', 'contextmenu'])
        addEventListener(name, end, { capture: true, signal: listening.signal });
    });
  },
  true,
);

/** Waits until a click that has begun is over. */
export const afterPress = (): Promise<void> => released;
