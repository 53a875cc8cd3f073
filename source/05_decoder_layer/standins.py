"""Working substitutes, on PyTorch's fused kernels, since later lessons train them."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from autograder.checking import borrow

MultiHeadAttention = borrow("MultiHeadAttention")


class LayerNorm(nn.LayerNorm):
    def __init__(self, d_model: int, eps: float = 1e-5) -> None:
        super().__init__(d_model, eps=eps)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x)


class FeedForward(nn.Module):
    def __init__(self, d_model: int, d_ff: int) -> None:
        super().__init__()
        self.linear1, self.linear2 = map(nn.Linear, (d_model, d_ff), (d_ff, d_model))

    def forward(self, x: Tensor) -> Tensor:
        for step in (self.linear1, F.relu, self.linear2):
            x = step(x)
        return x


class AddNorm(nn.Module):
    def __init__(self, d_model: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(d_model), nn.Dropout(p=dropout)

    def forward(self, x: Tensor, sublayer_output: Tensor) -> Tensor:
        return self.norm(self.dropout(sublayer_output).add(x))


class DecoderLayer(nn.Module):
    def __init__(self, d_model: int, n_heads: int, d_ff: int, dropout: float = 0.0) -> None:
        super().__init__()
        for kind in ("self", "cross"):
            self.add_module(f"{kind}_attention", MultiHeadAttention(d_model, n_heads))
        self.add_module("feed_forward", FeedForward(d_model, d_ff))
        for number in "123":
            self.add_module(f"add_norm{number}", AddNorm(d_model, dropout))

    def forward(
        self,
        x: Tensor,
        memory: Tensor,
        target_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        n = x.shape[1]
        keys = x.new_ones(n, dtype=torch.bool) if target_mask is None else target_mask
        visible = keys.expand(*keys.shape[:-2], n, n).tril()
        state = self.add_norm1(x, self.self_attention(x, x, visible)[0])
        found = self.cross_attention(state, memory, memory_mask)
        state = self.add_norm2(state, found[0])
        return self.add_norm3(state, self.feed_forward(state)), found[1]
