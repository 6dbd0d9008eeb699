/**
 * Gives a function that asks for `job` to be run. Requests that come during a run merge into one further run, so a
 * dragged slider leaves no backlog. `job` must not reject.
 */
export function newestOnly(job, onBusy) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    onBusy(true);
    while (isWanted) {
      // Lets the page show the last result, and take the events that have piled up.
      await new Promise((resolve) => setTimeout(resolve));
      isWanted = false;
      await job();
    }
    isRunning = false;
    onBusy(false);
  };
}
