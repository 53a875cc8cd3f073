"""Working substitutes for the exercises of lesson 7."""

import torch
from torch import Tensor, nn

from autograder.checking import borrow

masked_attention = borrow("masked_attention")
Pair = tuple[Tensor, Tensor]


def _layers(module: nn.Module, **layers: nn.Module) -> None:
    for name, layer in layers.items():
        module.add_module(name, layer)


def _plain(*sizes: int) -> nn.Linear:
    return nn.Linear(*sizes, bias=False)


def _look_up(one: Tensor, many: Tensor, values: Tensor, mask: Tensor | None) -> Pair:
    """Lesson 3's attention for a single query, with its scaling undone."""
    allowed = None if mask is None else mask[:, None]
    found, shares = masked_attention(one[:, None] * one.size(-1) ** 0.5, many, values, allowed)
    return found[:, 0], shares[:, 0]


class LSTMEncoder(nn.Module):
    def __init__(self, vocab_size: int, d_embed: int, d_hidden: int) -> None:
        super().__init__()
        _layers(self, embedding=nn.Embedding(vocab_size, d_embed))
        _layers(self, cell=nn.LSTMCell(d_embed, d_hidden))

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Pair]:
        pair, trail = None, []
        for column in self.embedding(tokens).unbind(1):
            pair = self.cell(column, pair)
            trail.append(torch.stack(pair))
        keep = tokens.ge(0) if mask is None else mask
        every = torch.stack(trail, 2)
        last = every.take_along_dim((keep.sum(1) - 1).view(1, -1, 1, 1), 2)
        return every[0] * keep[..., None], last[:, :, 0].unbind()


class AdditiveAttention(nn.Module):
    def __init__(self, d_query: int, d_key: int, d_attention: int) -> None:
        super().__init__()
        _layers(self, w_q=_plain(d_query, d_attention), w_k=_plain(d_key, d_attention))
        _layers(self, v=_plain(d_attention, 1))

    def forward(self, query: Tensor, keys: Tensor, mask: Tensor | None = None) -> Pair:
        features = self.w_k(keys).add(self.w_q(query[:, None])).tanh()
        return _look_up(self.v.weight.expand(len(query), -1), features, keys, mask)


class MultiplicativeAttention(nn.Module):
    def __init__(self, d_query: int, d_key: int) -> None:
        super().__init__()
        _layers(self, w=_plain(d_query, d_key))

    def forward(self, query: Tensor, keys: Tensor, mask: Tensor | None = None) -> Pair:
        return _look_up(self.w(query), keys, keys, mask)


class DecoderStep(nn.Module):
    def __init__(
        self, vocab_size: int, d_embed: int, d_hidden: int, score: str = "additive"
    ) -> None:
        super().__init__()
        if score not in ("additive", "multiplicative"):
            raise ValueError(f"There is no score {score!r}.")
        d, adds = d_hidden, score == "additive"
        _layers(
            self,
            embedding=nn.Embedding(vocab_size, d_embed),
            cell=nn.LSTMCell(d_embed, d),
            attention=AdditiveAttention(d, d, d) if adds else MultiplicativeAttention(d, d),
            combine=nn.Linear(d + d, d),
            output=nn.Linear(d, vocab_size),
        )

    def forward(
        self, token: Tensor, state: Pair, memory: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Pair, Tensor]:
        moved = self.cell(self.embedding(token), tuple(state))
        found, shares = self.attention(moved[0], memory, mask)
        return self.output(self.combine(torch.hstack((moved[0], found))).tanh()), moved, shares
