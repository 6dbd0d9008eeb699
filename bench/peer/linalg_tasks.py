"""The peers of voxkiln/linalg. Importing this adds those on the CPU to cpu_tasks.TASKS."""

import numpy as np

import cpu_tasks
from timing import time_runs

# For each task: the call, given a module like NumPy, and the part of its result that is compared with ours.
CALLS = {
    "matmul": (lambda xp, a, b: xp.matmul(a, b), lambda product: product),
    "solve": (lambda xp, a, b: xp.linalg.solve(a, b), lambda x: x),
    "inv": (lambda xp, a: xp.linalg.inv(a), lambda inverse: inverse),
    "cholesky": (lambda xp, a: xp.linalg.cholesky(a), lambda factor: factor),
    "qr": (lambda xp, a: xp.linalg.qr(a), lambda factors: factors[1][0]),
    "eigh": (lambda xp, a: xp.linalg.eigh(a), lambda factors: factors[0]),
    "svd": (lambda xp, a: xp.linalg.svd(a), None),
}
# Work on larger matrices takes seconds, so a corner of this side loads the libraries first.
WARM_UP_SIDE = 512
WARM_UP_SECONDS = 0.5


def singular_values(xp, a):
    """In double precision: at 10,000^2, the values that CuPy gives in single precision are off by more than we allow."""
    wide = xp.asarray(a, dtype=xp.complex128 if "complex" in str(a.dtype) else xp.float64)
    squares = xp.linalg.eigvalsh(wide.conj().swapaxes(-1, -2) @ wide)
    return xp.flip(xp.sqrt(abs(squares)), (-1,))


def measure(name, xp, arrays, budget, synchronize=lambda: None):
    call, compared = CALLS[name]
    call(xp, *(array[..., :WARM_UP_SIDE, :WARM_UP_SIDE] for array in arrays))
    timing, result = time_runs(lambda: call(xp, *arrays), WARM_UP_SECONDS, synchronize)
    if timing["median"] < 1000:
        del result
        timing, result = time_runs(lambda: call(xp, *arrays), budget, synchronize)
    return {"timing": timing, "result": compared(result) if compared else singular_values(xp, *arrays)}


def on_cpu(name):
    return lambda args, budget: {"name": "NumPy", **measure(name, np, list(args.values()), budget)}


cpu_tasks.TASKS.update({name: on_cpu(name) for name in CALLS})


def with_cupy(name, arrays, budget):
    import cupy

    try:
        reply = measure(name, cupy, [cupy.asarray(each) for each in arrays], budget, cupy.cuda.runtime.deviceSynchronize)
        return {**reply, "result": cupy.asnumpy(reply["result"])}
    finally:
        cupy.get_default_memory_pool().free_all_blocks()


def with_torch(name, arrays, budget):
    import cupy
    import torch

    with torch.cuda.device(cupy.cuda.Device().id):
        reply = measure(name, torch, [torch.from_numpy(each).cuda() for each in arrays], budget, torch.cuda.synchronize)
        return {**reply, "result": reply["result"].cpu().numpy()}


def with_faster(name):
    """CuPy or PyTorch, with a note on the other."""

    def run(args, budget):
        replies, notes = [], []
        for library, time_with in {"CuPy": with_cupy, "PyTorch": with_torch}.items():
            try:
                replies.append({"name": library, **time_with(name, list(args.values()), budget)})
            except (ImportError, RuntimeError, MemoryError) as error:
                notes.append(f"{library} failed: {str(error).splitlines()[0][:80]}")
        if not replies:
            raise RuntimeError("; ".join(notes))
        faster, *slower = sorted(replies, key=lambda reply: reply["timing"]["median"])
        notes += [f"{reply['name']} took {reply['timing']['median']:.2f} ms" for reply in slower]
        return {**faster, "note": "; ".join(notes)}

    return run


def tasks_on_gpu():
    def alone(name):
        return lambda args, budget: {"name": "CuPy", **with_cupy(name, list(args.values()), budget)}

    return {name: alone(name) for name in CALLS} | {f"{name}, or PyTorch": with_faster(name) for name in CALLS}
