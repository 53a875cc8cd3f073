"""The checks of lesson 7 that decide the grade."""

import pytest
import torch

from autograder.checking import exercise, probe

SCORES = ["additive", "multiplicative"]
attentions = pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=exercise(n)) for n in ("AdditiveAttention", "MultiplicativeAttention")],
)


def encoder_case(student, longest=6):
    """An encoder, tokens, and a mask whose lengths are unsorted and include 1 and n."""
    batch, n, d_embed, d_hidden = *student.draw.sizes(2, 3, longest), *student.draw.sizes(2, 7, 10)
    lengths = student.draw.integers(1, n + 1, batch)
    lengths[:3] = torch.tensor([n - 1, 1, n])
    tokens = student.draw.integers(1, 11, batch, n)
    return student.LSTMEncoder(11, d_embed, d_hidden), tokens, torch.arange(n) < lengths[:, None]


@exercise("LSTMEncoder")
def test_encoder_unmasked(student):
    """a batch with no mask"""
    encoder, tokens, _ = encoder_case(student)
    encoder.check(tokens)


@exercise("LSTMEncoder")
def test_encoder_ragged(student):
    """sentences of different lengths, in no order"""
    encoder, tokens, mask = encoder_case(student)
    encoder.check(tokens * mask, mask)


@exercise("LSTMEncoder")
def test_encoder_ids(student):
    """the mask alone says what is padding, and no id is special"""
    encoder, tokens, mask = encoder_case(student, 4)
    tokens[0, 0], tokens[2, :3] = 0, torch.tensor([1, 0, 10])
    encoder.check(tokens, mask)
    encoder.options(grad=False).check(tokens, None)


@exercise("LSTMEncoder")
def test_encoder_square(student):
    """equal sizes, padding in every sentence, and arguments by name"""
    mask = torch.arange(4) < torch.tensor([[2], [3], [1], [3]])
    encoder = student.LSTMEncoder(vocab_size=4, d_embed=4, d_hidden=4)
    encoder.check(tokens=student.draw.integers(1, 4, 4, 4), mask=mask)


@exercise("LSTMEncoder")
def test_encoder_size_one(student):
    """one long sentence, and sentences of one token with a state of one feature"""
    student.LSTMEncoder(30, 3, 5).check(student.draw.integers(1, 30, 1, 35))
    short = student.draw.integers(1, 30, 3, 1)
    student.LSTMEncoder(30, 1, 1).options(grad=False).check(short, short > 0)


@exercise("LSTMEncoder")
def test_encoder_float64(student):
    """float64, training mode, and tokens that are not contiguous"""
    encoder, tokens, mask = encoder_case(student, 4)
    encoder.options(dtype=torch.float64, train=True).check(tokens.T.contiguous().T, mask)


@exercise("LSTMEncoder")
def test_encoder_device(student):
    """another device, with and without a mask"""
    encoder, tokens, mask = encoder_case(student, 4)
    for arguments in [(tokens, mask), (tokens[:, :2],)]:
        encoder.options(elsewhere=True, grad=False).check(*arguments)


@exercise("LSTMEncoder")
def test_encoder_again(student):
    """each call starts from a zero state, and keeps no earlier mask"""
    encoder, tokens, mask = encoder_case(student, 4)
    tokens, mask = tokens[:, -2:], mask[:, -2:].clone()
    mask[:, 0] = True
    encoder.between(tokens - 1, mask).check(tokens)
    encoder.between(tokens - 1, torch.ones_like(mask)).check(tokens, mask)


def build(student, name, d_query, d_key, d_attention):
    if name == "AdditiveAttention":
        return student.AdditiveAttention(d_query, d_key, d_attention)
    return student.MultiplicativeAttention(d_query, d_key)


def attention_case(student, name, dtype=torch.float32):
    """A layer, a query, keys, and a mask with a hidden key and two allowed ones in each row."""
    batch, n, *widths = student.draw.sizes(5, 3, 9)
    query = student.draw.tensor(batch, widths[0], dtype=dtype)
    keys = student.draw.tensor(batch, n, widths[1], dtype=dtype)
    mask = student.draw.mask(batch, n)
    mask[:, :3] = ~torch.eye(3, dtype=torch.bool)[torch.arange(batch) % 3]
    return build(student, name, *widths), query, keys, mask


@attentions
def test_attention_unmasked(student, name):
    """a batch with no mask, in which one key is all zeros"""
    layer, query, keys, _ = attention_case(student, name)
    keys[0, -1] = 0
    layer.check(query, keys)


@attentions
def test_attention_masked(student, name):
    """a different mask for each sentence, and a query and an allowed key of zeros"""
    layer, query, keys, mask = attention_case(student, name)
    query[-1], keys[0, 1] = 0, 0
    layer.check(query, keys, mask)


@attentions
def test_attention_square(student, name):
    """equal sizes, and arguments by name"""
    names = ["d_query", "d_key", "d_attention"][: 3 if name == "AdditiveAttention" else 2]
    layer = getattr(student, name)(**dict.fromkeys(names, 4))
    mask = torch.ones(4, 4, dtype=torch.bool).tril()
    layer.check(query=student.draw.tensor(4, 4), keys=student.draw.tensor(4, 4, 4), mask=mask)


@attentions
def test_attention_size_one(student, name):
    """one long sentence, one key with and without a mask, and one feature"""
    layer, query, keys, mask = attention_case(student, name)
    layer = layer.options(grad=False)
    long = student.draw.tensor(1, 300, keys.shape[-1])
    layer.check(query[:1], long, student.draw.tensor(1, 300) > -1.5)
    layer.check(query, keys[:, :1])
    layer.check(query, keys[:, :1], mask[:, :1])
    build(student, name, 1, 1, 1).options(grad=False).check(query[:, :1], keys[..., :1])


@attentions
def test_attention_empty_row(student, name):
    """a sentence with no allowed key gets zeros, and finite gradients"""
    layer, query, keys, mask = attention_case(student, name)
    mask[1] = False
    layer.check(query, keys, mask)


@attentions
def test_attention_extreme(student, name):
    """very large scores of either sign"""
    # Well-separated keys of one feature, so that rounding can't change which one wins.
    order = student.draw.tensor(3, 5).argsort(-1)
    keys = (0.1 * (1 + order) + 0.03 * student.draw.tensor(3, 5).tanh())[..., None]
    query = 0.4 + 0.1 * student.draw.tensor(3, 1).tanh()
    cases = [(-1e30, order > 0, torch.float32), (1e4, None, torch.float32)]
    for size, mask, dtype in [*cases, (-1e200, order > 0, torch.float64)]:
        weights = {"w.weight": torch.tensor([[size]], dtype=dtype)}
        if name == "AdditiveAttention":
            ones = {f"{n}.weight": torch.ones(1, 1) for n in ("w_q", "w_k")}
            weights = ones | {"v.weight": weights["w.weight"]}
        layer = build(student, name, 1, 1, 1).options(weights=weights, grad=False)
        layer.check(query.to(dtype), keys.to(dtype), mask)


@attentions
def test_attention_float64(student, name):
    """float64, training mode, and inputs that are not contiguous"""
    layer, query, keys, mask = attention_case(student, name, torch.float64)
    query, keys = (x.transpose(0, 1).contiguous().transpose(0, 1) for x in (query, keys))
    layer.options(train=True).check(query, keys, mask)


@attentions
def test_attention_device(student, name):
    """another device, with and without a mask"""
    layer, query, keys, mask = attention_case(student, name)
    for given in (mask, None):
        layer.options(elsewhere=True, grad=False).check(query, keys, given)


@attentions
def test_attention_again(student, name):
    """each call uses the keys and the mask that it is given"""
    layer, query, keys, mask = attention_case(student, name)
    for given in (mask, None):
        layer.between(-query, keys.flip(1), ~mask).check(query, keys, given)


def step_case(student, *score, dtype=torch.float32):
    """A decoder step and its first three arguments."""
    batch, n, d_embed, d_hidden = student.draw.sizes(4, 3, 8)
    state = tuple(student.draw.tensor(2, batch, d_hidden, dtype=dtype).unbind())
    memory = student.draw.tensor(batch, n, d_hidden, dtype=dtype)
    token = student.draw.integers(1, 13, batch)
    return student.DecoderStep(13, d_embed, d_hidden, *score), token, state, memory


@exercise("DecoderStep")
def test_step_defaults(student):
    """the default score and no mask, with zeros in the state and the memory"""
    step, token, (h, c), memory = step_case(student)
    h[0], c[0], memory[1, -1] = 0, 0, 0
    step.check(token, (h, c), memory)


@exercise("DecoderStep")
@pytest.mark.parametrize("score", SCORES)
def test_step_masked(student, score):
    """{score} attention, with masks that include an empty row"""
    step, token, state, memory = step_case(student, score)
    mask = student.draw.mask(*memory.shape[:2])
    mask[0], mask[1] = True, False
    step.check(token, state, memory, mask)


@exercise("DecoderStep")
def test_step_square(student):
    """equal sizes, every token id, and arguments by name"""
    step = student.DecoderStep(vocab_size=4, d_embed=4, d_hidden=4, score="multiplicative")
    state, memory = tuple(student.draw.tensor(2, 4, 4).unbind()), student.draw.tensor(4, 4, 4)
    step.check(token=torch.tensor([2, 0, 3, 1]), state=state, memory=memory, mask=None)


@exercise("DecoderStep")
def test_step_size_one(student):
    """one long sentence, and a memory of one position that may be masked"""
    step, token, (h, c), memory = step_case(student)
    step = step.options(grad=False)
    step.check(token[:1], (h[:1], c[:1]), student.draw.tensor(1, 300, h.shape[1]))
    step.check(token, (h, c), memory[:, :1], torch.arange(len(token))[:, None] > 0)


@exercise("DecoderStep")
def test_step_float64(student):
    """float64, training mode, a large c, and a memory that is not contiguous"""
    step, token, state, memory = step_case(student, dtype=torch.float64)
    state[1][0, :2] = torch.tensor([2e4, -2e4])
    step.options(train=True).check(token, state, memory.mT.contiguous().mT)


@exercise("DecoderStep")
def test_step_device(student):
    """another device"""
    step, *arguments = step_case(student)
    step.options(elsewhere=True, grad=False).check(*arguments)


@exercise("DecoderStep")
def test_step_again(student):
    """each step uses the state, the memory and the mask that it is given"""
    step, token, (h, c), memory = step_case(student)
    mask = student.draw.mask(*memory.shape[:2])
    for given in (mask, None):
        step.between(token - 1, (c, h), -memory, ~mask).check(token, (h, c), memory, given)


@exercise("DecoderStep")
def test_step_unknown_score(student):
    """a known score is accepted, and an unknown one is refused"""
    step, *arguments = step_case(student, "multiplicative")
    step.options(grad=False).check(*arguments)
    for score in ("general", "add", "Additive", ""):
        refused = step.options(through=probe("refuses_score"))(score)
        assert refused is True, "Building the step with an unknown score should raise ValueError."
