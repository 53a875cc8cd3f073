"""Working substitutes for the exercises of lesson 6."""

from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn

from autograder.checking import borrow

attention, network, joint = borrow("MultiHeadAttention"), borrow("FeedForward"), borrow("AddNorm")
decoder_block = borrow("DecoderLayer")


def sinusoidal_positions(
    n: int, d_model: int, dtype: torch.dtype = torch.float32, device: Any = None
) -> Tensor:
    rates = 0.0001 ** (torch.arange(0, d_model, 2).double() / d_model)
    turns = torch.exp(1j * torch.outer(torch.arange(n).double(), rates))
    return torch.view_as_real(turns).flip(-1).flatten(1)[:, :d_model].to(dtype).to(device)


class EncoderLayer(nn.Module):
    def __init__(self, d_model: int, n_heads: int, d_ff: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.self_attention, self.feed_forward = attention(d_model, n_heads), network(d_model, d_ff)
        self.add_norm1, self.add_norm2 = (joint(d_model, dropout) for _ in range(2))

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        def look(state: Tensor) -> Tensor:
            return self.self_attention(state, state, mask)[0]

        for sublayer, join in ((look, self.add_norm1), (self.feed_forward, self.add_norm2)):
            x = join(x, sublayer(x))
        return x


class Transformer(nn.Module):
    def __init__(
        self,
        source_vocab: int,
        target_vocab: int,
        d_model: int,
        n_heads: int,
        d_ff: int,
        n_layers: int = 6,
        dropout: float = 0.0,
        pad_id: int = 0,
        use_positions: bool = True,
    ) -> None:
        super().__init__()
        self.settings = pad_id, use_positions
        self.source_embedding, self.target_embedding = (
            nn.Embedding(size, d_model) for size in (source_vocab, target_vocab)
        )
        self.encoder_layers, self.decoder_layers = (
            nn.ModuleList(
                map(kind, *([size] * n_layers for size in (d_model, n_heads, d_ff, dropout)))
            )
            for kind in (EncoderLayer, decoder_block)
        )
        self.projection = nn.Linear(in_features=d_model, out_features=target_vocab)

    def _begin(self, look_up: nn.Module, ids: Tensor) -> tuple[Tensor, Tensor]:
        (blank, ordered), vectors = self.settings, look_up(ids)
        waves = sinusoidal_positions(*vectors.shape[1:], vectors.dtype, vectors.device)
        return vectors + waves * bool(ordered), ids[:, None].ne(blank)

    def encode(self, source: Tensor) -> tuple[Tensor, Tensor]:
        first, real = self._begin(self.source_embedding, source)
        return reduce(lambda state, block: block(state, real), self.encoder_layers, first), real

    def decode(self, target: Tensor, memory: Tensor, memory_mask: Tensor) -> tuple[Tensor, Tensor]:
        first, real = self._begin(self.target_embedding, target)
        trail = [(first, first)]
        for block in self.decoder_layers:
            trail.append(block(trail[-1][0], memory, real, memory_mask))
        states, maps = zip(*trail[1:], strict=True)
        return self.projection(states[-1]), torch.stack(maps).transpose(0, 1)

    def forward(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        encoded = self.encode(source)
        return self.decode(target, encoded[0], encoded[1])


def teacher_forced_loss(model: nn.Module, source: Tensor, target: Tensor, pad_id: int) -> Tensor:
    read, wanted = target.unfold(1, 2, 1).unbind(-1)
    odds = model(source, read)[0].log_softmax(-1)
    return nn.NLLLoss(ignore_index=pad_id)(odds.mT, wanted)


def greedy_decode(
    model: Any, source: Tensor, start_id: int, end_id: int, pad_id: int, max_length: int
) -> Tensor:
    encoded = model.encode(source)
    page = source.new_full((len(source), 1 + max_length), pad_id)
    page[:, 0], used = start_id, 1
    while used <= max_length and (busy := page.ne(end_id).all(1)).any():
        scores = model.decode(page[:, :used].clone(), *encoded)[0]
        page[:, used] = scores.select(1, -1).max(-1).indices.where(busy, pad_id)
        used += 1
    return page[:, 1:used]
