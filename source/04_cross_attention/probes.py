"""Drivers that run beside the student's modules."""

import torch
from torch import Tensor, nn


def second_call(layer: nn.Module, target: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    """The layer's result after it has seen other inputs and a mask, which it must not keep."""
    mask = torch.eye(target.shape[-2], source.shape[-2], device=target.device).bool()
    layer(-target, -source, mask)
    return layer(target, source)
