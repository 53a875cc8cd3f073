"""Drivers for the answers of lesson 8 that hold state or call a model."""

from typing import Any

import torch
from torch import Tensor


def use_cache(cache_class: type, *actions: Any) -> dict[str, Any]:
    """What a new cache holds after the actions: a list reorders it, and a pair is appended."""
    cache = cache_class()
    for action in actions:
        if isinstance(action, list):
            cache.reorder(action)
        else:
            cache.append(*action)
    return {"length": len(cache), "keys": cache.keys, "values": cache.values}


def two_caches(cache_class: type, first: Any, second: Any) -> list[Any]:
    """What two caches hold when each was given its own pair."""
    caches = [cache_class(), cache_class()]
    for cache, pair in zip(caches, (first, second), strict=True):
        cache.append(*pair)
    return [{"length": len(cache), "keys": cache.keys, "values": cache.values} for cache in caches]


class _Cache:
    """Behaves as the docstring of KVCache says, so that other exercises don't depend on it."""

    def __init__(self) -> None:
        self._positions: list[tuple[Tensor, Tensor]] = []

    def __len__(self) -> int:
        return len(self._positions)

    def __getattr__(self, name: str) -> Tensor | None:
        if name not in ("keys", "values"):
            raise AttributeError(f"A cache has keys, values, append and reorder, but no {name}.")
        held = [pair[name == "values"] for pair in self._positions]
        return torch.stack(held, 2) if held else None

    def append(self, keys: Tensor, values: Tensor) -> None:
        if keys.ndim != 4 or values.ndim != 4:
            raise RuntimeError(
                "A cache takes keys and values of shape (batch, n_heads, n, d_head)."
            )
        self._positions += zip(keys.unbind(2), values.unbind(2), strict=True)


def with_cache(attention: Any, *calls: dict[str, Any]) -> dict[str, Any]:
    """The result of each call, all made with one cache, and what it holds in the end."""
    cache = _Cache()
    results = [attention(**call, cache=cache) for call in calls]
    return {"results": results, "cached keys": cache.keys, "cached values": cache.values}


def in_chunks(
    block: Any, sizes: list[int], x: Tensor, bias: Tensor, memory: Tensor, source_mask: Any = None
) -> dict[str, Any]:
    """A decoder block's results when x arrives in chunks, and the memory with the first only."""
    caches = {"self_cache": _Cache(), "cross_cache": _Cache()}
    results, start = [], 0
    for size in sizes:
        end = start + size
        chunk = x[:, start:end], bias[:, start:end, :end], None if start else memory
        results.append(block(*chunk, source_mask=source_mask, **caches))
        start = end
    return {"results": results} | {f"len({name})": len(cache) for name, cache in caches.items()}


def on_table(
    search: Any,
    table: dict[str, list[float]],
    start_id: int = 0,
    device: Any = None,
    dtype: torch.dtype = torch.float64,
    **arguments: Any,
) -> Any:
    """Search a model whose probabilities after the tokens 2 and 3 are `table["2 3"]`.

    The row "other" serves for prefixes that aren't listed. Like a decoder with a cache, the model
    knows a hypothesis only through the tokens and parents that it has been given.
    """
    remembered: list[list[int]] = [[]]

    def step(tokens: list[int], parents: list[int]) -> Tensor:
        if len(tokens) == 0:
            raise RuntimeError("step was called with no tokens.")
        if len(tokens) != len(parents):
            raise RuntimeError("step needs as many parents as tokens.")
        if not all(0 <= parent < len(remembered) for parent in parents):
            raise RuntimeError("step got a parent that is not a row of its previous call.")
        pairs = zip(parents, tokens, strict=True)
        remembered[:] = [[*remembered[parent], int(token)] for parent, token in pairs]
        if len(remembered[0]) > arguments["max_length"] + 10:
            raise RuntimeError("The search keeps calling step, far beyond max_length.")
        if any(path[0] != start_id for path in remembered):
            raise RuntimeError("The first call of step must pass start_id.")
        prefixes = [" ".join(map(str, path[1:])) for path in remembered]
        rows = [table.get(prefix, table["other"]) for prefix in prefixes]
        return torch.tensor(rows, dtype=dtype, device=device).log()

    return search(step, start_id=start_id, **arguments)


def with_ties(search: Any, table: dict[str, list[float]], **arguments: Any) -> dict[str, Any]:
    """What must hold of a search however it breaks ties."""
    results = on_table(search, table, **arguments)
    different = {tuple(tokens) for tokens, _ in results}
    return {"different results": len(different), "scores": [score for _, score in results]}
