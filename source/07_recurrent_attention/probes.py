"""Drivers for the checks of lesson 7."""

from typing import Any

from torch import nn


def second_call(module: nn.Module, first: tuple[Any, ...], second: tuple[Any, ...]) -> Any:
    """The result for `second`, from a module that has already been called on `first`."""
    module(*first)
    return module(*second)


def refuses_score(step: nn.Module, score: str) -> bool:
    """Whether the module's class raises ValueError when it is built with this score."""
    try:
        type(step)(5, 2, 3, score)
    except ValueError:
        return True
    return False
