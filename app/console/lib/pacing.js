// Asking the service no more than needed and in order, and believing only its latest answer.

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

/** Gives a function that runs each piece of work once those before it have ended, well or badly. */
export function oneAtATime() {
  let last = Promise.resolve();
  return (work) => (last = last.then(work, work));
}

/** A press often puts another control in its place, which a double click or a held Enter would then press too. */
export function ignoreRepeatedPresses() {
  function ignore(event) {
    if (!event.target.closest("a, button")) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), { capture: true });
}
