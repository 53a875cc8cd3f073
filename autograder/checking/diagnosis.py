"""Naming a mistake by how it behaves on the public checks, however the code is spelled."""

import math
import re
from typing import Any

import numpy as np

from autograder.checking.compare import TOLERANCES, as_floats, dtype_name, is_array, is_number
from autograder.checking.failure import Failure
from autograder.checking.suite import Verdict
from autograder.checking.wire import leaves

# By check: how it failed. A check that passed has no entry.
Signature = dict[str, dict[str, Any]]
_RAISED = ("raised", "backward", "tracking")


def signature(verdict: Verdict) -> Signature:
    return {check: _mark(failure) for check, failure in verdict.failures.items()}


def _mark(failure: Failure) -> dict[str, Any]:
    outcome, kind = failure.outcome, failure.kind
    mark: dict[str, Any] = {"call": failure.calls, "kind": kind}
    if outcome is None:
        mark["text"] = re.sub(r"[-+]?\d[\d.e+-]*", "#", failure.text)
    elif kind == "mixed_devices":
        mark["kind"] = "device"
    elif kind in _RAISED:
        mark["error"] = " ".join([*outcome.raised[:1], outcome.detail[:120]])
    elif kind in ("values", "finite", "shape", "type"):
        parts = [leaf for _, leaf in leaves(outcome.value)]
        mark["text"] = str([_form(part) for part in parts])[:200]
        # What depends on a dropout draw differs from one spelling to the next.
        mark |= {"random": True} if outcome.random else _sketch(parts)
    elif kind == "gradient":
        mark |= {"text": failure.where[0], **_sketch([failure.actual])}
    elif kind == "dtype":
        mark["text"] = dtype_name(failure.actual)
    elif kind in ("changed", "no_gradient"):
        mark["text"] = failure.where[0]
    elif kind == "parameters":
        mark["text"] = outcome.detail.split(" It has ")[0]
    return mark


def _form(value: Any) -> Any:
    if is_array(value):
        return list(value.shape)
    return [] if is_number(value) else type(value).__name__


def _sketch(parts: list[Any]) -> dict[str, Any]:
    """Three random projections, which tell results apart and take no room."""
    parts = [part for part in parts if is_array(part) or is_number(part)]
    if not parts:
        return {}
    flat = np.concatenate([as_floats(part).ravel() for part in parts])
    # Whether an overflow ends as inf or as NaN is an accident of spelling.
    flat = np.where(np.isfinite(flat), np.arcsinh(flat), 7.7)
    steps = np.arange(1, flat.size + 1)
    sums = [float(flat @ np.sin(steps * steps * k + steps)) for k in (0.61, 1.37, 2.09)]
    precision = max(TOLERANCES.get(dtype_name(part), 1e-6) for part in parts)
    slack = precision * (1 + math.sqrt(float(flat @ flat)))
    return {"sums": [float(f"{s:.9g}") for s in sums], "slack": float(f"{slack:.3g}")}


def same_mark(known: dict[str, Any], seen: dict[str, Any] | None, any_error: bool) -> bool:
    if seen is None:
        return False
    if any(known.get(key) != seen.get(key) for key in ("call", "kind", "text", "random")):
        return False
    if not any_error and known.get("error") != seen.get("error"):
        return False
    sums = known.get("sums", []), seen.get("sums", [])
    return len(sums[0]) == len(sums[1]) and all(
        abs(a - b) <= known["slack"] for a, b in zip(*sums, strict=True)
    )


def diagnose(seen: Signature, catalogue: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The one entry that explains these failures. Where several do, or none, there is no guess."""
    exact, alike, within = [], [], []
    for entry in catalogue:
        known = entry["signature"]
        # Once wrong numbers agree, the wording of an exception on other inputs doesn't matter.
        telling = any("sums" in mark and mark["kind"] != "finite" for mark in known.values())
        lenient = telling or entry["any_error"]
        if not known or not all(same_mark(m, seen.get(c), lenient) for c, m in known.items()):
            continue
        if len(known) == len(seen):
            strict = all(same_mark(mark, seen[check], False) for check, mark in known.items())
            (exact if strict else alike).append(entry)
        elif telling and _first(seen) in known:
            # The answer has this mistake, and another that shows only on later checks.
            within.append(entry)
    found = exact or alike or within
    return found[0] if len(found) == 1 else None


def _first(seen: Signature) -> str:
    return next(iter(seen))
