"""Working substitutes for the exercises of lesson 3, for the lessons that build on it."""

import torch
from torch import Tensor


def causal_mask(n: int, device: torch.device | str | None = None) -> Tensor:
    return torch.full((n, n), True, device=device).tril_()


def padding_mask(tokens: Tensor, pad_id: int) -> Tensor:
    return torch.stack([tokens.ne(pad_id)], dim=1)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    # An empty row is opened up and then zeroed, so that no NaN ever arises.
    live = mask.any(-1, keepdim=True)
    penalty = (mask | ~live).to(scores.dtype).log()
    return (scores + penalty).softmax(-1) * live


def masked_attention(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    logits = torch.matmul(q * q.size(-1) ** -0.5, k.mT)
    shares = logits.softmax(-1) if mask is None else masked_softmax(logits, mask)
    return torch.matmul(shares, v), shares
