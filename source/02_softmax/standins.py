"""Working substitutes for the softmax lesson's exercises."""

import numpy as np
import torch


def _tensor(array: np.ndarray) -> torch.Tensor:
    # The copy lets torch take read-only and reversed arrays.
    return torch.from_numpy(np.array(array, dtype=np.result_type(array, np.float32), order="C"))


def softmax(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return _tensor(x).softmax(axis).numpy()


def log_softmax(x: np.ndarray, axis: int = -1) -> np.ndarray:
    return _tensor(x).log_softmax(axis).numpy()


def softmax_backward(grad_output: np.ndarray, probs: np.ndarray, axis: int = -1) -> np.ndarray:
    incoming, result = _tensor(grad_output), _tensor(probs)
    return torch.ops.aten._softmax_backward_data(incoming, result, axis, result.dtype).numpy()


def attention(
    queries: np.ndarray, keys: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    shares = softmax(np.einsum("...qd,...kd->...qk", queries * np.size(keys, -1) ** -0.5, keys))
    return np.einsum("...qk,...kv->...qv", shares, values), shares
