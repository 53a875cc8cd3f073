"""PyTorch references for the softmax lesson."""

import torch
import torch.nn.functional as F


def softmax(x: torch.Tensor, axis: int = -1) -> torch.Tensor:
    return torch.softmax(x, dim=axis)


def log_softmax(x: torch.Tensor, axis: int = -1) -> torch.Tensor:
    return torch.log_softmax(x, dim=axis)


def softmax_backward(
    grad_output: torch.Tensor, probs: torch.Tensor, axis: int = -1
) -> torch.Tensor:
    # The kernel that autograd itself runs for softmax.
    return torch.ops.aten._softmax_backward_data(grad_output, probs, axis, probs.dtype)


def attention(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    # The fused kernel keeps its weights to itself; mixing an identity matrix reveals them.
    n_k = keys.size(-2)
    identity = torch.eye(n_k, dtype=keys.dtype, device=keys.device).expand(*keys.shape[:-1], n_k)
    return (
        F.scaled_dot_product_attention(queries, keys, values),
        F.scaled_dot_product_attention(queries, keys, identity),
    )
