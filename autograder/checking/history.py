"""A call between two others, which shows an answer that keeps something from call to call."""

from collections.abc import Callable
from typing import Any

import torch

from autograder.checking import wire
from autograder.checking.compare import is_array

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def _alike(one: Any, other: Any) -> bool:
    same_kind = is_array(one) and type(one) is type(other)
    return same_kind and (one.shape, one.dtype) == (other.shape, other.dtype)


def between(subject: Callable[..., Any], other: Arguments, /, *args: Any, **kwargs: Any) -> Any:
    """The result of `subject(*args, **kwargs)`, as it stands after a later call.

    Where it can, the earlier call gets the very same arrays with other numbers in them, so a cache
    goes stale whether it looks at shapes or at identity. Caches often wait for `no_grad`.
    """
    first, first_kwargs = wire.copy(other)
    first, saved = list(first), {}
    with torch.no_grad():
        for position, (own, theirs) in enumerate(zip(args, first, strict=False)):
            if _alike(own, theirs):
                saved[position], first[position] = wire.copy(own), own
                own[...] = theirs
        subject(*first, **first_kwargs)
        for position, values in saved.items():
            args[position][...] = values
        result = subject(*args, **kwargs)
        subject(*other[0], **other[1])
    return result
