"""Working substitutes for the exercises of lesson 8."""

import heapq
import math
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from autograder.checking import borrow

FeedForward = borrow("FeedForward")


class RMSNorm(nn.RMSNorm):
    def __init__(self, d_model: int, eps: float = 1e-6) -> None:
        super().__init__((d_model,), eps)


def position_bias(
    table: Tensor, starts: list[int], n_q: int, n_k: int, bidirectional: bool = True
) -> Tensor:
    # One entry for each offset; a query's row is a window that slides along them.
    before = [bisect_right(starts, gap) - 1 for gap in range(n_k)]
    after = [len(starts) + row if bidirectional else 0 for row in before[1:n_q]]
    return table[before[::-1] + after].T.unfold(1, n_k, 1).flip(1)


class KVCache:
    keys: Tensor | None = None
    values: Tensor | None = None

    def __len__(self) -> int:
        return getattr(self.keys, "shape", (0, 0))[-2]

    def append(self, keys: Tensor, values: Tensor) -> None:
        for name, new in (("keys", keys), ("values", values)):
            old = getattr(self, name)
            setattr(self, name, new if old is None else torch.concatenate((old, new), -2))

    def reorder(self, rows: list[int]) -> None:
        for name, held in vars(self).items():
            setattr(self, name, torch.stack([held[row] for row in rows]))


class T5Attention(nn.Module):
    def __init__(self, d_model: int, n_heads: int) -> None:
        super().__init__()
        self.head_count = n_heads
        self.w_q, self.w_k, self.w_v, self.w_o = (
            nn.Linear(d_model, d_model, False) for _ in range(4)
        )

    def forward(
        self,
        x: Tensor,
        memory: Tensor | None,
        mask: Tensor | None = None,
        bias: Tensor | None = None,
        cache: Any = None,
    ) -> tuple[Tensor, Tensor]:
        def by_head(layer: nn.Module, given: Tensor) -> Tensor:
            return layer(given).unflatten(2, (self.head_count, -1)).movedim(2, 1)

        store = KVCache() if cache is None else cache
        if isinstance(memory, Tensor):
            store.append(by_head(self.w_k, memory), by_head(self.w_v, memory))
        key = store.keys
        extra = key.new_zeros(1, 1, 1) if bias is None else bias
        if isinstance(mask, Tensor):
            extra = torch.where(mask.unsqueeze(-3), extra, -math.inf)
        one_hot = torch.diag_embed(torch.ones_like(key[..., 0]))
        full = extra.expand(*key.shape[:2], x.size(1), key.size(2))
        shares = F.scaled_dot_product_attention(by_head(self.w_q, x), key, one_hot, full, scale=1)
        return self.w_o(torch.einsum("bhqk,bhkd->bqhd", shares, store.values).flatten(2)), shares


class T5Block(nn.Module):
    def __init__(self, d_model: int, n_heads: int, d_ff: int, decoder: bool = False) -> None:
        super().__init__()
        self.self_norm, self.self_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
        self.cross_norm = RMSNorm(d_model) if decoder else None
        self.cross_attention = T5Attention(d_model, n_heads) if decoder else None
        self.ff_norm, self.feed_forward = RMSNorm(d_model), FeedForward(d_model, d_ff)

    def forward(
        self,
        x: Tensor,
        bias: Tensor,
        memory: Tensor | None = None,
        source_mask: Tensor | None = None,
        self_cache: Any = None,
        cross_cache: Any = None,
    ) -> tuple[Tensor, Tensor | None]:
        stream, alignment, inner = x, None, self.self_norm(x)
        if self.cross_attention is None or self.cross_norm is None:
            stream = stream.add(self.self_attention(inner, inner, source_mask, bias, self_cache)[0])
        else:
            seen = torch.ones_like(bias[0], dtype=torch.bool).tril(bias.size(2) - bias.size(1))
            stream = stream.add(self.self_attention(inner, inner, seen, bias, self_cache)[0])
            asked = self.cross_norm(stream)
            found, alignment = self.cross_attention(asked, memory, source_mask, None, cross_cache)
            stream = stream.add(found)
        return stream.add(self.feed_forward(self.ff_norm(stream))), alignment


def beam_search(
    step: Callable[[list[int], list[int]], Tensor],
    start_id: int,
    end_id: int,
    beam_size: int,
    max_length: int,
    length_penalty: float = 0.0,
) -> list[tuple[list[int], float]]:
    if not (beam_size > 0 and max_length > 0):
        raise ValueError("A search needs a beam and a length.")
    closed: list[tuple[list[int], float]] = []
    frontier = [(0.0, 0, [start_id])]
    while frontier:
        table = step([path[-1] for *_, path in frontier], [row for _, row, _ in frontier])
        options = (
            (so_far + gain, row, token)
            for row, (so_far, _, _) in enumerate(frontier)
            for token, gain in enumerate(table[row].tolist())
            if gain != -math.inf
        )
        best = heapq.nlargest(beam_size - len(closed), options)
        grown = [(value, row, [*frontier[row][2], token]) for value, row, token in best]
        frontier = [g for g in grown if g[2][-1] != end_id and len(g[2]) <= max_length]
        closed += [(g[2][1:], g[0]) for g in grown if g not in frontier]
    rated = [(path, value / math.pow(len(path), length_penalty)) for path, value in closed]
    return heapq.nlargest(beam_size, rated, key=lambda entry: entry[1])
