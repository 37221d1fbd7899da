// Asking the service no more than needed, and believing only its latest answer.

const TYPING_PAUSE_MS = 180;

/** Runs `action` once the calls have paused. */
export function debounced(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, TYPING_PAUSE_MS);
  };
}

/** Each call passes what `ask` resolves to on to `use`, unless a later call has been made meanwhile. */
export function latestOnly(ask, use) {
  let latest = 0;
  return async () => {
    const turn = ++latest;
    const answer = await ask();
    if (turn === latest) use(answer);
  };
}
