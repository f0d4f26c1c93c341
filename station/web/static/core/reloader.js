/** Run `load` now, and again when asked: never twice at once, so that an older reply cannot replace a newer. */
export function reloader(load, onError) {
  let running = false;
  let wanted = false;
  return async function reload() {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await load().catch(onError);
    }
    running = false;
  };
}
