"""Drivers that run beside the student's modules."""

import torch
from torch import Tensor, nn


def second_call(layer: nn.Module, target: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    """The layer's result after it has seen other inputs and a mask, which it must not keep."""
    mask = torch.eye(target.shape[-2], source.shape[-2], device=target.device).bool()
    reused = -source
    layer(-target, reused, mask)
    return layer(target, reused.neg_())


def on_itself(layer: nn.Module, x: Tensor) -> tuple[Tensor, Tensor]:
    """Self-attention, with one and the same tensor as both inputs."""
    return layer(x, x)


def beside_another(layer: nn.Module, x: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    """The layer's result after another of its class, with one head, has been made."""
    type(layer)(5, 1)
    return layer(x, memory)
