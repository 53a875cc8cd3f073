"""The checks that decide the grade of lesson 4."""

import pytest
import torch

from autograder.checking import exercise, probe

# Past the usual sizes of a block, and a multiple of none of them.
LONG = 517


def check_between(student, layer, inputs, mask):
    """A call without a mask, between two that have one and other inputs of the same shapes."""
    other = [student.draw.tensor(*part.shape) for part in inputs]
    layer.between(*other, mask).check(*inputs)


def check_long(student, layer, d_model):
    """One query for many keys, and many queries for a few keys."""
    for n_q, n_k in [(1, LONG), (LONG, 3)]:
        inputs = [student.draw.tensor(1, n, d_model, dtype=torch.float64) for n in (n_q, n_k)]
        layer.options(grad=False).check(*inputs, student.draw.tensor(1, n_q, n_k) > -0.5)


def cross_case(student, *leading, dtype=torch.float32):
    """A layer, its two inputs and the shape of one weight matrix. All sizes differ."""
    n_tgt, n_src, d_model, d_k, d_v = student.draw.sizes(5, 4, 9)
    inputs = [student.draw.tensor(*leading, n, d_model, dtype=dtype) for n in (n_tgt, n_src)]
    return student.CrossAttention(d_model=d_model, d_k=d_k, d_v=d_v), inputs, (n_tgt, n_src)


@exercise("CrossAttention")
def test_cross_one_pair(student):
    """one pair of sentences that hold vectors of zeros, with no batch axis and no mask"""
    layer, inputs, _ = cross_case(student)
    inputs[0][2], inputs[1][1] = 0, 0
    layer.check(*inputs)


@exercise("CrossAttention")
def test_cross_padded_batch(student):
    """a batch with a padding mask, in float64, given by name, and with large numbers"""
    layer, (target, source), (_, n_src) = cross_case(student, 3, dtype=torch.float64)
    layer.check(decoder_state=target, encoder_output=source, mask=student.draw.mask(3, 1, n_src))
    layer.options(grad=False).check(target * 1e6, source * 1e6)


@exercise("CrossAttention")
def test_cross_leading_axes(student):
    """two leading axes, with masks that broadcast over them"""
    layer, inputs, shape = cross_case(student, 2, 3)
    for mask_shape in (shape[1:], (3, *shape)):
        layer.check(*inputs, student.draw.mask(*mask_shape))


@exercise("CrossAttention")
def test_cross_equal_sizes(student):
    """every size equal, on inputs that are not contiguous or hold equal numbers"""
    (n,) = student.draw.sizes(1, 4, 5)
    inputs = [student.draw.tensor(n, n, n).transpose(0, 2) for _ in range(2)]
    student.CrossAttention(n, n, n).check(*inputs, None)
    mask = ~torch.eye(n, dtype=torch.bool).roll(1, 0)
    student.CrossAttention(n, n, n).check(inputs[0], inputs[0].clone(), mask)


@exercise("CrossAttention")
def test_cross_size_one(student):
    """a single target word, source word or feature, and long sentences"""
    n, d = student.draw.sizes(2, 4, 7)
    short, long = student.draw.tensor(1, 1, d), student.draw.tensor(1, n, d)
    student.CrossAttention(d, 2, 3).check(long, short, torch.arange(n)[:, None] != 1)
    check_long(student, student.CrossAttention(2, 1, 1), 2)


@exercise("CrossAttention")
def test_cross_empty_rows(student):
    """target words with no allowed source word get zeros, even if that is all of them"""
    layer, inputs, shape = cross_case(student, 2)
    mask = student.draw.mask(2, *shape)
    mask[0, 1], mask[1] = False, False
    layer.check(*inputs, mask)
    layer.check(*inputs, mask[1])
    tracked = layer.options(through=probe("tracks_gradients"))(*inputs, mask[1])
    assert tracked, "When every word is blocked, the output is cut off from the inputs' gradients."


@exercise("CrossAttention")
def test_cross_training(student):
    """the result is the same in training mode, and between two other calls"""
    layer, inputs, shape = cross_case(student, 3)
    layer.options(train=True).check(*inputs)
    check_between(student, layer, inputs, student.draw.mask(*shape))


@exercise("CrossAttention")
def test_cross_device(student):
    """the layer and its inputs on another device, with and without a mask"""
    layer, inputs, shape = cross_case(student, 2)
    for mask in (None, student.draw.mask(*shape)):
        layer.options(elsewhere=True).check(*inputs, mask)


@exercise("split_heads")
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_split_batch(student, dtype):
    """a batch in which every axis has another size, in {dtype}"""
    batch, n_heads, n, d_head = student.draw.sizes(4, 2, 6)
    x = student.draw.tensor(batch, n, n_heads * d_head, dtype=dtype)
    student.split_heads.check(x=x, n_heads=n_heads)
    student.split_heads.check(x * torch.finfo(dtype).max ** 0.5, n_heads)


@exercise("split_heads")
def test_split_equal_sizes(student):
    """every axis of the result has the same size, between two other calls"""
    (n,) = student.draw.sizes(1, 3, 4)
    other, x = student.draw.tensor(2, n, n, n * n)
    student.split_heads.between(other, n).check(x, n)


@exercise("split_heads")
def test_split_size_one(student):
    """axes of size 1, and a long sentence with many heads in float16"""
    n, d = student.draw.sizes(2, 3, 7)
    for shape, n_heads in [((1, n, d), 1), ((2, n, d), d), ((1, 1, 2 * d), 2)]:
        student.split_heads.check(student.draw.tensor(*shape), n_heads)
    x = student.draw.tensor(1, LONG, 34, dtype=torch.float16)
    student.split_heads.options(grad=False).check(x, 17)


@exercise("split_heads")
def test_split_layout(student):
    """an input that is not contiguous in memory"""
    batch, n_heads, n, d_head = student.draw.sizes(4, 2, 6)
    x = student.draw.tensor(n_heads * d_head, n, batch).transpose(0, 2)
    student.split_heads.check(x, n_heads)


@exercise("split_heads")
def test_split_device(student):
    """an input on another device"""
    batch, n_heads, n, d_head = student.draw.sizes(4, 2, 6)
    x = student.draw.tensor(batch, n, n_heads * d_head)
    student.split_heads.options(elsewhere=True).check(x, n_heads)


@exercise("merge_heads")
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_merge_batch(student, dtype):
    """a batch in which every axis has another size, in {dtype}"""
    x = student.draw.tensor(*student.draw.sizes(4, 2, 6), dtype=dtype)
    student.merge_heads.check(x=x)
    student.merge_heads.check(x * torch.finfo(dtype).max ** 0.5)


@exercise("merge_heads")
def test_merge_equal_sizes(student):
    """every axis has the same size, between two other calls"""
    other, x = student.draw.tensor(2, *student.draw.sizes(1, 3, 4) * 4)
    student.merge_heads.between(other).check(x)


@exercise("merge_heads")
def test_merge_size_one(student):
    """axes of size 1, and a long sentence with many heads in float16"""
    a, b = student.draw.sizes(2, 3, 7)
    for shape in [(1, 1, a, b), (2, a, 1, b), (1, a, b, 1)]:
        student.merge_heads.check(student.draw.tensor(*shape))
    x = student.draw.tensor(1, 17, LONG, 2, dtype=torch.float16)
    student.merge_heads.options(grad=False).check(x)


@exercise("merge_heads")
def test_merge_layout(student):
    """inputs that are not contiguous in memory"""
    x = student.draw.tensor(*student.draw.sizes(4, 2, 6))
    student.merge_heads.check(x.transpose(1, 2))
    student.merge_heads.check(x.transpose(0, 3))


@exercise("merge_heads")
def test_merge_device(student):
    """an input on another device"""
    x = student.draw.tensor(*student.draw.sizes(4, 2, 6))
    student.merge_heads.options(elsewhere=True).check(x)


def multi_case(student, dtype=torch.float32):
    """A layer, its two inputs and the shape (batch, n_q, n_k). All sizes differ."""
    batch, n_heads, d_head = student.draw.sizes(3, 2, 4)
    n_q, n_k = (5, 7) if student.draw.rng.rand() < 0.5 else (7, 5)
    d_model = n_heads * d_head
    inputs = [student.draw.tensor(batch, n, d_model, dtype=dtype) for n in (n_q, n_k)]
    return student.MultiHeadAttention(d_model=d_model, n_heads=n_heads), inputs, (batch, n_q, n_k)


@exercise("MultiHeadAttention")
def test_multi_no_mask(student):
    """no mask, on two sequences with vectors of zeros, on two equal ones and with one as both"""
    layer, inputs, _ = multi_case(student)
    inputs[0][0, 2], inputs[1][0, 1] = 0, 0
    layer.check(*inputs)
    layer.check(inputs[0], inputs[0].clone())
    layer.options(through=probe("on_itself")).check(inputs[0])


@exercise("MultiHeadAttention")
def test_multi_shared_mask(student):
    """one mask for the whole batch, (n_q, n_k) or (1, n_q, n_k)"""
    layer, inputs, shape = multi_case(student)
    mask = student.draw.mask(*shape[1:])
    layer.check(*inputs, mask)
    layer.check(*inputs, mask[None])


@exercise("MultiHeadAttention")
def test_multi_padding_mask(student):
    """a padding mask (batch, 1, n_k), in float64, given by name, and with large numbers"""
    layer, (x, memory), (batch, _, n_k) = multi_case(student, torch.float64)
    mask = student.draw.mask(batch, 1, n_k)
    mask[0] = True
    layer.check(x=x, memory=memory, mask=mask)
    layer.options(grad=False).check(x * 1e6, memory * 1e6)


@exercise("MultiHeadAttention")
def test_multi_equal_sizes(student):
    """every size equal, on inputs that are not contiguous, with no mask, a 2-D and a 3-D one"""
    n = 3
    inputs = [student.draw.tensor(n * n, n, n).transpose(0, 2) for _ in range(2)]
    causal = torch.ones(n, n, dtype=torch.bool).tril()
    for mask in (None, causal, torch.stack([causal.roll(shift, 1) for shift in range(n)])):
        student.MultiHeadAttention(n * n, n).check(*inputs, mask)


@exercise("MultiHeadAttention")
def test_multi_size_one(student):
    """a single head, query, key or feature in a head, long sequences and many heads"""
    n, d = student.draw.sizes(2, 5, 8)
    short, long = student.draw.tensor(1, 1, d), student.draw.tensor(1, n, d)
    student.MultiHeadAttention(d, 1).check(long, short, torch.arange(n)[:, None] != 1)
    check_long(student, student.MultiHeadAttention(11, 11), 11)


@exercise("MultiHeadAttention")
def test_multi_empty_rows(student):
    """queries with no allowed key get zero weights, and the bias of w_o as their output"""
    layer, inputs, shape = multi_case(student)
    mask = student.draw.mask(*shape)
    mask[0, 1], mask[1] = False, False
    layer.check(*inputs, mask)
    layer.check(*inputs, mask.any(-1, keepdim=True))
    layer.check(*inputs, mask[1])


@exercise("MultiHeadAttention")
def test_multi_training(student):
    """the result is the same in training mode, between two other calls and beside another layer"""
    layer, inputs, shape = multi_case(student)
    layer.options(train=True, through=probe("beside_another")).check(*inputs)
    check_between(student, layer, inputs, student.draw.mask(*shape))


@exercise("MultiHeadAttention")
def test_multi_device(student):
    """the layer and its inputs on another device, with and without a mask"""
    layer, inputs, shape = multi_case(student)
    for mask in (None, student.draw.mask(*shape)):
        layer.options(elsewhere=True).check(*inputs, mask)
