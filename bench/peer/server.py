"""Answers a JSON line per request: server.py FOLDER [GPU]. Arrays travel as .npy files in FOLDER."""

import json
import os
import platform
import sys
import traceback
import uuid

# Older releases flood in another order.
LEAST_SCIKIT_IMAGE = "0.25.2"


def load_tasks(gpu):
    """The tasks by name, and the versions of what they run on. CuPy takes over those that it can do."""
    import numpy
    import scipy
    import skimage
    from packaging.version import Version

    if Version(skimage.__version__) < Version(LEAST_SCIKIT_IMAGE):
        raise ImportError(f"scikit-image is {skimage.__version__}, older than {LEAST_SCIKIT_IMAGE}")
    import block_tasks  # noqa: F401 (adds to cpu_tasks.TASKS)
    import cpu_tasks
    import fft_tasks
    import image_file_tasks  # noqa: F401 (likewise)
    import linalg_tasks
    import point_file_tasks  # noqa: F401 (likewise)
    import point_tasks  # noqa: F401 (likewise)

    tasks = dict(cpu_tasks.TASKS)
    modules = {"NumPy": numpy, "SciPy": scipy, "scikit-image": skimage}
    if gpu is not None:
        import cupy
        import gpu_tasks
        import numba_tasks

        cupy.cuda.Device(int(gpu)).use()
        tasks.update(gpu_tasks.TASKS | numba_tasks.TASKS | fft_tasks.tasks_on_gpu() | linalg_tasks.tasks_on_gpu())
        modules["CuPy"] = cupy
    return tasks, {"Python": platform.python_version(), **{name: each.__version__ for name, each in modules.items()}}


def answer(tasks, folder, task, args, budget):
    import numpy

    def encode(value):
        if isinstance(value, dict):
            return {name: encode(member) for name, member in value.items()}
        if not isinstance(value, numpy.ndarray):
            return value
        file = os.path.join(folder, f"{uuid.uuid4()}.npy")
        value = numpy.ascontiguousarray(value)
        is_complex = numpy.iscomplexobj(value)
        numpy.save(file, value[..., None].view(value.real.dtype) if is_complex else value)
        return {"file": file, "isComplex": is_complex}

    def decode(value):
        array = numpy.load(value["file"])
        return array.view(numpy.result_type(array, 1j))[..., 0] if value["isComplex"] else array

    args = {name: decode(value) if isinstance(value, dict) else value for name, value in args.items()}
    return encode(tasks[task](args, budget))


def serve(folder, gpu=None):
    # Whatever a library prints must not be taken for a reply.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send(reply):
        print(json.dumps(reply), file=replies, flush=True)

    try:
        tasks, versions = load_tasks(gpu)
    except Exception as error:
        send({"error": str(error)})
        return
    send(versions)
    for line in sys.stdin:
        try:
            send(answer(tasks, folder, **json.loads(line)))
        except ModuleNotFoundError as error:
            send({"lacks": error.name})
        except Exception:
            send({"error": traceback.format_exc()})


if __name__ == "__main__":
    serve(*sys.argv[1:])
