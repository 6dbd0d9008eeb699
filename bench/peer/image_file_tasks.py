"""The peer that reads image files, and writes those that both sides read. It needs tifffile and imagecodecs."""

from cpu_tasks import TASKS, task


def write_tiff(args, _budget):
    import imagecodecs  # noqa: F401 (without it, tifffile falls back on slower codecs)
    import tifffile

    tifffile.imwrite(args["path"], args["image"], compression=args["compression"], predictor=args["predictor"])
    return {"result": []}


TASKS["write_tiff"] = write_tiff


@task("tifffile")
def read_tiff(path):
    import tifffile

    return lambda: tifffile.imread(path, maxworkers=1)
