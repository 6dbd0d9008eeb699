"""The peers of voxkiln/fft. Importing this adds those on the CPU to cpu_tasks.TASKS."""

import numpy as np
import scipy.signal
from skimage import registration, restoration

from cpu_tasks import task


@task("NumPy")
def fft(signal):
    return lambda: np.fft.fft(signal)


@task("NumPy")
def fftn(signal):
    return lambda: np.fft.fftn(signal)


@task("NumPy")
def rfftn(signal):
    return lambda: np.fft.rfftn(signal)


@task("NumPy")
def irfftn(signal):
    return lambda: np.fft.irfftn(signal)


@task("SciPy")
def fft_convolve(image, psf):
    return lambda: scipy.signal.fftconvolve(image, psf, mode="same")


@task("scikit-image")
def phase_cross_correlation(reference, moving, factor):
    return lambda: registration.phase_cross_correlation(reference, moving, upsample_factor=factor)[0].tolist()


@task("scikit-image")
def richardson_lucy(image, psf, iterations):
    return lambda: restoration.richardson_lucy(image, psf, iterations)


def tasks_on_gpu():
    import cupy

    import gpu_tasks

    def transform_with(function, signal):
        on_device = cupy.asarray(signal)
        return lambda: function(on_device), cupy.asnumpy

    @gpu_tasks.task
    def fft(signal):
        return transform_with(cupy.fft.fft, signal)

    @gpu_tasks.task
    def fftn(signal):
        return transform_with(cupy.fft.fftn, signal)

    @gpu_tasks.task
    def rfftn(signal):
        return transform_with(cupy.fft.rfftn, signal)

    @gpu_tasks.task
    def irfftn(signal):
        return transform_with(cupy.fft.irfftn, signal)

    @gpu_tasks.task
    def fft_convolve(image, psf):
        from cupyx.scipy.signal import fftconvolve

        in1, in2 = cupy.asarray(image), cupy.asarray(psf)
        return lambda: fftconvolve(in1, in2, mode="same"), cupy.asnumpy

    return gpu_tasks.TASKS
