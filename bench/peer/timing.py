import statistics
import time

MOST_RUNS = 26


def time_runs(work, budget, synchronize=lambda: None):
    """Repeats `work` until `budget` seconds are spent. Gives the timing in milliseconds, and the last result."""
    samples = []
    while not samples or (len(samples) < MOST_RUNS and sum(samples) < 1000 * budget):
        # Freed first, so that a memory pool can hand the same block out again.
        result = None
        synchronize()
        start = time.perf_counter()
        result = work()
        synchronize()
        samples.append(1000 * (time.perf_counter() - start))
    # The first run is one more warm-up, unless it is so slow that it is the only one.
    samples = samples[1:] or samples
    return {"median": statistics.median(samples), "min": min(samples), "max": max(samples), "samples": samples}, result
