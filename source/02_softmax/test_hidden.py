"""The checks that decide the grade."""

import numpy as np
import pytest

from autograder.checking import exercise


def default_axis(draw):
    """one to four axes, along the last by default"""
    return [(draw.array(*draw.sizes(rank, 2, 5)), None) for rank in (1, 2, 3, 4)]


def from_the_front(draw):
    """each axis, counted from the front"""
    return [(draw.array(*draw.sizes(3, 2, 6)), axis) for axis in range(3)]


def from_the_end(draw):
    """each axis, counted from the end"""
    return [(draw.array(*draw.sizes(4, 2, 5)), axis) for axis in (-1, -2, -3, -4)]


def special_sizes(draw):
    """axes of equal size, of size 1, and a long one"""
    shapes = [((4, 4), -1), ((3, 3, 3), 1), ((5, 1), -1), ((1, 4), 0), ((1, 5), 1), ((150,), 0)]
    return [(draw.array(*shape), axis) for shape, axis in shapes]


def ties(draw):
    """tied scores and zeros, in a transposed array"""
    x = draw.array(4, 5)
    x[0], x[1, :2], x[2, 0] = 0, x[1].max() + 1, 0
    return [(np.asfortranarray(x), -1), (x.T, 0)]


def single_precision(draw):
    """float32 stays float32"""
    return [(draw.array(*draw.sizes(2), dtype=np.float32), axis) for axis in (-1, 0)]


def far_from_zero(draw):
    """very large and very negative scores"""
    # Small enough that rounding x - logsumexp(x) stays well within the tolerance.
    offsets = [(1e6, np.float64), (-1e6, np.float64), (120, np.float32), (-120, np.float32)]
    return [((draw.array(2, 4) + offset).astype(dtype), -1) for offset, dtype in offsets]


def slices_apart(draw):
    """slices far from each other"""
    x = draw.array(3, 4) + np.array([[3e4], [0], [-3e4]])
    return [(x, -1), (x.T, 0), (np.stack([x.T, -x.T]), 1)]


def wide_range(draw):
    """scores far apart in one slice"""
    x = draw.array(2, 5)
    wide = x + np.array([-4e4, 0, 3e4, -900, 3e4])
    narrow = (x + np.array([-150, 0, -300, 0, -40])).astype(np.float32)
    return [(wide, -1), (wide.T, 0), (narrow, -1), (x * 1e200, -1), (-np.abs(x) * 1e200, -1)]


def cases(*makers):
    """Each maker lists (scores, axis); an axis of None is left to its default."""
    rows = [pytest.param(make, make.__doc__, id=make.__name__) for make in makers]
    return pytest.mark.parametrize(("make", "title"), rows)


ORDINARY = default_axis, from_the_front, from_the_end, special_sizes, ties, single_precision
EXTREME = far_from_zero, slices_apart, wide_range


def check_along(handle, axis, **inputs):
    if axis is None:
        handle.check(**inputs)
    elif axis < 0:
        handle.check(*inputs.values(), axis)
    else:
        handle.check(*inputs.values(), axis=axis)


@exercise("softmax")
@cases(*ORDINARY, *EXTREME)
def test_softmax(student, make, title):
    """{title}"""
    for x, axis in make(student.draw):
        check_along(student.softmax, axis, x=x)


@exercise("log_softmax")
@cases(*ORDINARY, *EXTREME)
def test_log_softmax(student, make, title):
    """{title}"""
    for x, axis in make(student.draw):
        check_along(student.log_softmax, axis, x=x)


@exercise("softmax_backward")
@cases(*ORDINARY)
def test_backward(student, make, title):
    """{title}"""
    for x, axis in make(student.draw):
        shares = np.abs(x) + 0.1
        probs = shares / shares.sum(-1 if axis is None else axis, keepdims=True)
        incoming = student.draw.array(*x.shape, dtype=x.dtype)
        check_along(student.softmax_backward, axis, grad_output=incoming, probs=probs)


@exercise("softmax_backward")
def test_backward_saturated(student):
    """probabilities at or near 0 and 1, and gradients that are large or zero"""
    probs = np.array([[0, 0, 1, 0], [0.5, 0, 0.25, 0.25], [1e-8, 0.5, 0, 0.5 - 1e-8]])
    student.softmax_backward.check(student.draw.array(3, 4, scale=1e5), probs)
    incoming = student.draw.array(3, 4)
    incoming[1, :3], incoming[2] = (0, 1e60, 0), 0
    student.softmax_backward.check(incoming, probs)


def attention_inputs(draw, lead, n_q, n_k, d_k, d_v, dtype=np.float64):
    shapes = (n_q, d_k), (n_k, d_k), (n_k, d_v)
    return [draw.array(*lead, *shape, dtype=dtype) for shape in shapes]


@exercise("attention")
@pytest.mark.parametrize("lead", [(), (2,), (3, 2)], ids=str)
def test_attention_ranks(student, lead):
    """leading axes {lead}, and every other axis of a different size"""
    sizes = student.draw.sizes(4, 4, 9)
    for order in (sizes, sizes[::-1]):
        student.attention.check(*attention_inputs(student.draw, lead, *order))


@exercise("attention")
def test_attention_equal_sizes(student):
    """axes of equal size"""
    for lead in ((), (3,)):
        queries, keys, values = attention_inputs(student.draw, lead, 3, 3, 3, 3)
        student.attention.check(queries=queries, keys=keys, values=values)


@exercise("attention")
def test_attention_size_one(student):
    """axes of size 1, and long ones"""
    for sizes in ((1, 40, 70, 2), (3, 1, 4, 2), (2, 3, 1, 1)):
        student.attention.check(*attention_inputs(student.draw, (1,), *sizes))


@exercise("attention")
def test_attention_float32(student):
    """float32 stays float32"""
    sizes = student.draw.sizes(4, 3, 8)
    student.attention.check(*attention_inputs(student.draw, (2,), *sizes, dtype=np.float32))


@exercise("attention")
def test_attention_large(student):
    """very large scores for one query, and very negative ones for another"""
    queries, keys, values = attention_inputs(student.draw, (), 3, 5, 4, 2)
    # A feature that every key shares moves a whole row of scores, and keeps its weights soft.
    keys[:, 0], queries[:, 0] = 200, (300, 0, -300)
    student.attention.check(queries, keys, values)
    student.attention.check(student.draw.array(3, 4, scale=1e4), keys, values)
    student.attention.check(student.draw.array(3, 4, scale=1e60), keys, values * 1e60)


@exercise("attention")
def test_attention_ties(student):
    """a query of zeros and repeated keys, in transposed arrays"""
    queries, keys, values = attention_inputs(student.draw, (), *student.draw.sizes(4, 3, 8))
    queries[0], keys[1] = 0, keys[0]
    student.attention.check(*map(np.asfortranarray, (queries, keys, values)))
