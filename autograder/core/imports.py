"""Importing torch, which is most of what a short command spends."""

import gc
import importlib
import sys


def load_torch() -> None:
    """Call this before the first import that needs torch.

    Torch makes a million objects that live for ever. Left alone, the collector scans them again and
    again as they are made, and once more when the process ends.
    """
    if "torch" in sys.modules:
        return
    collecting = gc.isenabled()
    gc.disable()
    try:
        importlib.import_module("torch")
        gc.freeze()
    finally:
        if collecting:
            gc.enable()
