"""Drivers for the checks of lesson 7."""

from torch import nn


def refuses_score(step: nn.Module, score: str) -> bool:
    """Whether the module's class raises ValueError when it is built with this score."""
    try:
        type(step)(5, 2, 3, score)
    except ValueError:
        return True
    return False
