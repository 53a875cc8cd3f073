"""Working substitutes for the exercises of lesson 4, for the lessons that build on it."""

from torch import Tensor, nn

from autograder.checking import borrow

attend = borrow("masked_attention")


class CrossAttention(nn.Module):
    def __init__(self, d_model: int, d_k: int, d_v: int) -> None:
        super().__init__()
        for name, width in {"w_q": d_k, "w_k": d_k, "w_v": d_v}.items():
            self.add_module(name, nn.Linear(d_model, width, False))

    def forward(
        self, decoder_state: Tensor, encoder_output: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        offered = [layer(encoder_output) for layer in (self.w_k, self.w_v)]
        return attend(self.w_q(decoder_state), *offered, mask)


def split_heads(x: Tensor, n_heads: int) -> Tensor:
    return x.unflatten(-1, (n_heads, -1)).movedim(-2, 1)


def merge_heads(x: Tensor) -> Tensor:
    return x.movedim(1, -2).flatten(-2)


class MultiHeadAttention(nn.Module):
    def __init__(self, d_model: int, n_heads: int) -> None:
        super().__init__()
        self.heads = n_heads
        for name in ("w_q", "w_k", "w_v", "w_o"):
            self.add_module(name, nn.Linear(d_model, d_model))

    def forward(
        self, x: Tensor, memory: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        projected = self.w_q(x), self.w_k(memory), self.w_v(memory)
        shared = None if mask is None else mask[..., None, :, :]
        found, shares = attend(*(split_heads(part, self.heads) for part in projected), shared)
        return self.w_o(merge_heads(found)), shares
