/** What `work` gives, with how many launches it queued, how often it read from the device, and its peak of memory. */
export async function counted(device, work) {
  const { observer, backend } = device.engine;
  const { download } = backend;
  const counts = { launches: 0, reads: 0 };
  observer.launching = (_, launch) => {
    counts.launches++;
    launch();
  };
  backend.download = (...args) => {
    counts.reads++;
    return download.apply(backend, args);
  };
  device.resetPeakMemory();
  const { liveBytes } = device.memory();
  try {
    return { result: await work(), ...counts, bytes: device.memory().peakBytes - liveBytes };
  } finally {
    delete observer.launching;
    delete backend.download;
  }
}
