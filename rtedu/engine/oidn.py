"""Intel's Open Image Denoise, which is loaded on first use, and which not every machine has."""

from functools import cache
from importlib import import_module

import numpy as np

from rtedu.engine.errors import summary
from rtedu.engine.language import tr

BRIGHTEST = 1e30  # a float32 holds a little more


@cache
def _failure() -> str | None:
    try:
        import_module("pyoidn").denoise(np.zeros((1, 1, 3), np.float32), hdr=True)
    except (ImportError, OSError, RuntimeError) as error:
        return summary(error, 200)
    return None


def why_missing() -> str | None:
    """A sentence for the user if the denoiser cannot run here, or else None."""
    return (failure := _failure()) and tr(
        "The picture is not denoised, since Open Image Denoise (the package pyoidn) does not run "
        "on this machine: {failure}",
        failure=failure,
    )


def denoise(
    color: np.ndarray, albedo: np.ndarray | None = None, normal: np.ndarray | None = None
) -> np.ndarray:
    """Linear light with its noise taken out. What is NaN, infinite or negative stays as it is."""
    clean = import_module("pyoidn").denoise(
        _within(color, 0, BRIGHTEST), _within(albedo, 0, 1), _within(normal, -1, 1), hdr=True
    )
    return np.where(np.isfinite(color) & (color >= 0), clean, color)


def _within(pixels: np.ndarray | None, low: float, high: float) -> np.ndarray | None:
    if pixels is None:
        return None
    return np.clip(np.nan_to_num(pixels, posinf=0), low, high).astype(np.float32)
