/** The launches and the device's time for each kernel that `run` uses, the slowest first. */
export async function profileKernels({ engine: { backend, observer } }, run) {
  const launches = [];
  observer.launching = (name, launch) => {
    const start = backend.finish(true);
    launch();
    launches.push({ name, start, end: backend.finish(true) });
  };
  try {
    await run();
  } finally {
    observer.launching = undefined;
  }

  const kernels = new Map();
  for (const { name, start, end } of launches) {
    if (!kernels.has(name)) kernels.set(name, { name, launches: 0, milliseconds: 0 });
    const kernel = kernels.get(name);
    kernel.launches++;
    kernel.milliseconds += (await end) - (await start);
  }
  return [...kernels.values()].sort((a, b) => b.milliseconds - a.milliseconds);
}
