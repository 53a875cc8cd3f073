"""The checks that decide the grade."""

import numpy as np
import pytest

from autograder.checking import exercise

# Past the usual sizes of a block, and a multiple of none of them.
# No longer, since a correct answer may loop over every pair of entries.
LONG = 261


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
    """axes of equal size, of size 1, and long ones"""
    shapes = [((4, 4), -1), ((3, 3, 3), 1), ((5, 1), -1), ((1, 4), 0), ((1, 5), 1)]
    shapes += [((LONG,), 0), ((LONG, 2), 1)]
    return [(draw.array(*shape), axis) for shape, axis in shapes]


def ties(draw):
    """tied scores and zeros, in a transposed array"""
    stack = draw.array(2, 3, 4, 5)
    x = stack[0, 0]
    x[0], x[1, :2], x[2, 0] = 0, x[1].max() + 1, 0
    return [(np.asfortranarray(stack), -1), (x.T, 0)]


def far_from_zero(draw):
    """very large and very negative scores"""
    # Small enough that rounding x - logsumexp(x) stays well within the tolerance.
    offsets = [(1e6, np.float64), (-1e6, np.float64), (120, np.float32), (-120, np.float32)]
    far = [(draw.array(2, 4) + offset).astype(dtype) for offset, dtype in offsets]
    # Here each exponential fits, but their sum overflows, or they have hardly any digits left.
    brinks = [(708.9, np.float64), (87.9, np.float32), (-102, np.float32)]
    near = [(top - draw.rng.uniform(0, 0.5, (2, 5))).astype(dtype) for top, dtype in brinks]
    return [(x, -1) for x in far + near]


def slices_apart(draw):
    """slices far from each other"""
    x = draw.array(3, 4) + np.array([[3e4], [0], [-3e4]])
    return [(x, -1), (x.T, 0), (np.stack([x.T, -x.T]), 1)]


def wide_range(draw):
    """scores far apart in one slice"""
    x = draw.array(2, 5)
    wide = x + np.array([-4e4, 0, 3e4, -900, 3e4])
    narrow = (x + np.array([-150, 0, -300, 0, -40])).astype(np.float32)
    # Probabilities that are not quite zero, and have hardly any digits left.
    faint = (x / 20 + np.array([-102.9, 0, -102.5, -102, -101])).astype(np.float32)
    huge = x * 1e200
    return [(wide, -1), (wide.T, 0), (narrow, -1), (faint, -1), (huge, -1), (-np.abs(huge), -1)]


def cases(*makers):
    """Each maker lists (scores, axis); an axis of None is left to its default."""
    rows = [pytest.param(make, make.__doc__, id=make.__name__) for make in makers]
    return pytest.mark.parametrize(("make", "title"), rows)


ORDINARY = default_axis, from_the_front, from_the_end, special_sizes, ties
EXTREME = far_from_zero, slices_apart, wide_range


def check_along(handle, axis, **inputs):
    if axis is None:
        handle.check(**inputs)
    elif axis < 0:
        handle.check(*inputs.values(), axis)
    else:
        handle.check(*inputs.values(), axis=axis)


def check_float32(handle, inputs):
    """`inputs(axis)` draws a call's arrays, always of the same shape."""
    handle.check(*inputs(0), axis=0)
    handle.between(*inputs(0), axis=0).check(*inputs(-1))


def probabilities(x, axis):
    shares = np.abs(x) + 0.1
    return shares / shares.sum(axis, keepdims=True)


@exercise("softmax")
@cases(*ORDINARY, *EXTREME)
def test_softmax(student, make, title):
    """{title}"""
    for x, axis in make(student.draw):
        check_along(student.softmax, axis, x=x)


@exercise("softmax")
def test_softmax_float32(student):
    """float32 stays float32, also between two other calls"""
    shape = student.draw.sizes(2)
    check_float32(student.softmax, lambda _: [student.draw.array(*shape, dtype=np.float32)])


@exercise("log_softmax")
@cases(*ORDINARY, *EXTREME)
def test_log_softmax(student, make, title):
    """{title}"""
    for x, axis in make(student.draw):
        check_along(student.log_softmax, axis, x=x)


@exercise("log_softmax")
def test_log_softmax_float32(student):
    """float32 stays float32, also between two other calls"""
    shape = student.draw.sizes(2)
    check_float32(student.log_softmax, lambda _: [student.draw.array(*shape, dtype=np.float32)])


@exercise("softmax_backward")
@cases(*ORDINARY)
def test_backward(student, make, title):
    """{title}"""
    for x, axis in make(student.draw):
        probs = probabilities(x, -1 if axis is None else axis)
        incoming = np.empty_like(x)  # in the memory order of x
        incoming[...] = student.draw.array(*x.shape)
        check_along(student.softmax_backward, axis, grad_output=incoming, probs=probs)


@exercise("softmax_backward")
def test_backward_float32(student):
    """float32 stays float32, also between two other calls"""
    shape = student.draw.sizes(2)

    def inputs(axis):
        incoming, x = student.draw.array(2, *shape, dtype=np.float32)
        return incoming, probabilities(x, axis)

    check_float32(student.softmax_backward, inputs)


@exercise("softmax_backward")
def test_backward_saturated(student):
    """probabilities at or near 0 and 1, and gradients that are large, zero or cancel"""
    probs = np.array(
        [
            [0, 0, 1, 0],
            [0.5, 0, 0.25, 0.25],
            [1e-8, 0.5, 0, 0.5 - 1e-8],
            [2e-7, 1 - 3e-7, 1e-7, 0],
            [0.25, 0.25, 0.25, 0.25],
        ]
    )
    student.softmax_backward.check(student.draw.array(5, 4, scale=1e5), probs)
    incoming = student.draw.array(5, 4)
    incoming[1, :3], incoming[2], incoming[4] = (0, 1e60, 0), 0, (2, -1, 0.5, -1.5)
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
    for sizes in ((1, LONG, 2, 3), (LONG, 2, 3, 1), (3, 1, 4, 2), (2, 3, 1, 1), (2, 3, 131, 133)):
        student.attention.check(*attention_inputs(student.draw, (1,), *sizes))


@exercise("attention")
def test_attention_float32(student):
    """float32 stays float32, between two other calls"""
    sizes = student.draw.sizes(4, 3, 8)
    other, own = (attention_inputs(student.draw, (2,), *sizes, dtype=np.float32) for _ in range(2))
    student.attention.between(*other).check(*own)


@exercise("attention")
def test_attention_large(student):
    """very large scores for one query, and very negative ones for another"""
    queries, keys, values = attention_inputs(student.draw, (), 3, 5, 4, 2)
    # A feature that every key shares moves a whole row of scores, and keeps its weights soft.
    keys[:, 0], queries[:, 0] = 200, (300, 0, -300)
    student.attention.check(queries, keys, values)
    student.attention.check(student.draw.array(3, 4, scale=1e4), keys, values)
    student.attention.check(student.draw.array(3, 4, scale=1e60), keys, values * 1e60)
    # Each exponential fits, but their sum overflows.
    brink = 708.9 - student.draw.rng.uniform(0, 0.5, (5, 1))
    student.attention.check(np.ones((1, 1)), brink, values)


@exercise("attention")
def test_attention_ties(student):
    """vectors of zeros and repeated keys, in transposed arrays"""
    queries, keys, values = attention_inputs(student.draw, (2, 3), *student.draw.sizes(4, 4, 8))
    queries[0, 0, 0], keys[0, 0, 1] = 0, keys[0, 0, 0]
    keys[0, 1, 2], values[0, 1, 2], values[1, 0, 0] = 0, 0, 0
    student.attention.check(*map(np.asfortranarray, (queries, keys, values)))
