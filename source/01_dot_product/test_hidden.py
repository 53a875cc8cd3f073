"""The checks that decide the grade."""

import numpy as np
import pytest

from autograder.checking import exercise

# Past the usual sizes of a block, and a multiple of none of them.
LONG = 1031


def sizes(draw, case):
    """(leading axes, n_q, n_k, features)."""
    few, many = sorted(draw.sizes(2, 4, 6))
    width = draw.sizes(1, 7, 8)[0]
    return {
        "more keys than queries": [((), few, many, width), ((), 1, LONG, 2), ((), 2, 3, LONG)],
        "more queries than keys": [((), many, few, width), ((), LONG, 2, 3)],
        "a batch": [((3,), few, many, width)],
        "several leading axes": [((2, 3), many, few, width), ((12, 1, 11), 2, 4, 3)],
        "axes of equal size": [((), few, few, few), ((3,), 3, 3, 3), ((2, 2), 2, 2, 2)],
        "axes of size 1": [((1,), 1, few, width), ((2,), few, 1, width), ((), few, many, 1)],
    }[case]


cases = pytest.mark.parametrize(
    "case",
    [
        "more keys than queries",
        "more queries than keys",
        "a batch",
        "several leading axes",
        "axes of equal size",
        "axes of size 1",
    ],
)


def score_inputs(draw, lead, n_q, n_k, d_k, **options):
    return draw.array(*lead, n_q, d_k, **options), draw.array(*lead, n_k, d_k, **options)


def context_inputs(draw, lead, n_q, n_k, d_v, **options):
    return draw.array(*lead, n_q, n_k, **options), draw.array(*lead, n_k, d_v, **options)


def check_float32(draw, handle, inputs):
    handle.check(*inputs(draw, (), *draw.sizes(3, 3, 7), dtype=np.float32))
    shape = draw.sizes(3, 3, 7)
    other, own = (inputs(draw, (2,), *shape, dtype=np.float32) for _ in range(2))
    handle.between(*other).check(*own)


def check_awkward(draw, handle, inputs, names):
    lefts, rights = inputs(draw, (2, 3), *draw.sizes(3, 4, 7))
    left, right = lefts[0, 0], rights[0, 0]
    left[0], left[1, 0], right[1] = 0, 0, right[0]
    # These rows sum to zero, and are not empty.
    left[3], right[3] = 0, 0
    left[3, 1:3], right[3, :2] = (1.5, -1.5), (-2, 2)
    handle.check(np.asfortranarray(lefts * 1e4), np.asfortranarray(rights))
    handle.check(**dict(zip(names, (left * 1e-9, right * 1e9), strict=True)))
    right[2] = 0
    handle.check(left * 1e9, right * 1e-9)
    # Beyond float32's range, so that a detour through it shows. Positive terms can't cancel.
    handle.check(np.abs(left) * 1e60 + 1, np.abs(right) + 1)


@exercise("dot")
@pytest.mark.parametrize("sign", ["positive", "negative"])
def test_dot_sign(student, sign):
    """a {sign} result"""
    a, b = student.draw.array(2, student.draw.sizes(1, 4, 9)[0])
    b = np.copysign(b, a if sign == "positive" else -a)
    student.dot.check(a=a, b=b)


@exercise("dot")
def test_dot_lengths(student):
    """vectors of length 1, 2 and over two thousand"""
    for length in (1, 2, student.draw.sizes(1, 2050, 2100)[0]):
        student.dot.check(*student.draw.array(2, length))


@exercise("dot")
def test_dot_float32(student):
    """float32 vectors, between two other calls"""
    other, own = student.draw.array(2, 2, 7, dtype=np.float32)
    student.dot.between(*other).check(*own)


@exercise("dot")
def test_dot_extremes(student):
    """zeros, entries that repeat or cancel, and very large and small ones"""
    a, b = student.draw.array(2, 6)
    a[1], a[3], b[3] = 0, a[2], b[2]
    student.dot.check(a * 1e50, b)
    student.dot.check(a * 1e-9, b * 1e9)
    student.dot.check(a, a.copy())
    student.dot.check(np.zeros(6), b)
    student.dot.check(np.array([2.0, -2, 0, 1, 0, -1]), np.array([b[0], -b[0], 3, -3, 1, -1]))
    tiny = student.dot.check(a * 1e-20, a)
    assert np.isclose(tiny * 1e20, a @ a, rtol=1e-5), "A very small result is rounded or dropped."


@exercise("dot")
@pytest.mark.parametrize("case", ["different lengths", "length 0 or 1 against a longer vector"])
def test_dot_mismatch(student, case):
    """ValueError for {case}"""
    short, long = sorted(student.draw.sizes(2))
    a = student.draw.array(short if case == "different lengths" else 1)
    b = student.draw.array(long)
    student.dot.check(b, student.draw.array(long))
    student.dot.raises(ValueError, a, b)
    student.dot.raises(ValueError, b, a)
    if len(a) == 1:
        student.dot.raises(ValueError, a[:0], b)
        student.dot.raises(ValueError, b, a[:0])


@exercise("attention_scores")
@cases
def test_scores_shapes(student, case):
    """{case}"""
    for shape in sizes(student.draw, case):
        student.attention_scores.check(*score_inputs(student.draw, *shape))


@exercise("attention_scores")
def test_scores_float32(student):
    """float32 inputs give a float32 result, also between two other calls"""
    check_float32(student.draw, student.attention_scores, score_inputs)


@exercise("attention_scores")
def test_scores_awkward(student):
    """rows that are zero, repeat or cancel, very large and small entries, and transposed arrays"""
    check_awkward(student.draw, student.attention_scores, score_inputs, ("queries", "keys"))


@exercise("scaled_scores")
@cases
def test_scaled_shapes(student, case):
    """{case}"""
    for shape in sizes(student.draw, case):
        student.scaled_scores.check(*score_inputs(student.draw, *shape))


@exercise("scaled_scores")
def test_scaled_float32(student):
    """float32 inputs give a float32 result, also between two other calls"""
    check_float32(student.draw, student.scaled_scores, score_inputs)


@exercise("scaled_scores")
def test_scaled_awkward(student):
    """rows that are zero, repeat or cancel, very large and small entries, and transposed arrays"""
    check_awkward(student.draw, student.scaled_scores, score_inputs, ("queries", "keys"))


@exercise("context_vectors")
@cases
def test_context_shapes(student, case):
    """{case}"""
    for shape in sizes(student.draw, case):
        student.context_vectors.check(*context_inputs(student.draw, *shape))


@exercise("context_vectors")
def test_context_float32(student):
    """float32 inputs give a float32 result, also between two other calls"""
    check_float32(student.draw, student.context_vectors, context_inputs)


@exercise("context_vectors")
def test_context_awkward(student):
    """rows that are zero, cancel or look one-hot, extreme entries, and transposed arrays"""
    check_awkward(student.draw, student.context_vectors, context_inputs, ("weights", "values"))
    # Each row has a maximum of 1 and a sum of 1, as a one-hot row has.
    weights = np.array([[1, 0.5, -0.5], [-0.25, 0.25, 1]])
    student.context_vectors.check(weights, student.draw.array(3, 4))
