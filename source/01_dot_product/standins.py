"""Working substitutes for the dot product lesson's exercises."""

import numpy as np


def dot(a: np.ndarray, b: np.ndarray) -> float:
    return np.dot(a, b)


def attention_scores(queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.einsum("...qd,...kd->...qk", queries, keys)


def scaled_scores(queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
    factor = np.size(keys, -1) ** -0.5
    return np.einsum("...qd,...kd->...qk", queries * factor, keys)


def context_vectors(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.einsum("...qk,...kv->...qv", weights, values)
