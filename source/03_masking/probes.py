"""Drivers that run beside the student's functions."""

import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def long_mask_corners(causal_mask: Callable[[int], Tensor], n: int) -> dict[str, Any]:
    """A summary of a mask that is too large to send. It is the same for every n of 32 or more."""
    trial, start = 256, time.process_time()
    mask = causal_mask(trial)
    # Filling in one entry at a time is correct too, and must not run out of time.
    if (time.process_time() - start) * (n / trial) ** 2 > 1:
        n = trial
    else:
        mask = causal_mask(n)
    ends = torch.tensor([*range(16), *range(-16, 0)], device=mask.device)
    return {"surplus": [size - n for size in mask.shape], "corners": mask[ends][:, ends]}


def tracks_gradients(
    attend: Callable[..., Any], q: Tensor, k: Tensor, v: Tensor, mask: Tensor
) -> bool:
    """Whether backward could be called on the output."""
    output, _ = attend(*(part.clone().requires_grad_() for part in (q, k, v)), mask)
    return output.requires_grad
