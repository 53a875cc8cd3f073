# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: LSTMEncoder
  kind: right
  note: "Runs through the padding and picks each row's last real state."
  code: |
    class LSTMEncoder(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden):
            super().__init__()
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)

        def forward(self, tokens, mask=None):
            if mask is None:
                mask = torch.ones_like(tokens, dtype=torch.bool)
            state, history = None, []
            for x in self.embedding(tokens).unbind(1):
                state = self.cell(x, state)
                history.append(state)
            hs, cs = (torch.stack(part, 1) for part in zip(*history))
            rows, last = torch.arange(len(tokens), device=tokens.device), mask.sum(1) - 1
            return hs * mask[..., None], (hs[rows, last], cs[rows, last])
- exercise: LSTMEncoder
  kind: right
  note: "Blends old and new state by the mask, into a buffer."
  code: |
    class LSTMEncoder(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden):
            super().__init__()
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)

        def forward(self, tokens, mask=None):
            if mask is None:
                mask = torch.ones_like(tokens, dtype=torch.bool)
            x = self.embedding(tokens)
            h = c = x.new_zeros(len(x), self.cell.hidden_size)
            states = x.new_zeros(*tokens.shape, self.cell.hidden_size)
            for t in range(tokens.shape[1]):
                m = mask[:, t, None].to(x.dtype)
                new_h, new_c = self.cell(x[:, t], (h, c))
                h, c = h.lerp(new_h, m), c.lerp(new_c, m)
                states[:, t] = new_h * m
            return states, (h, c)
- exercise: LSTMEncoder
  kind: ordinary
  note: "The cell starts from zero at every token."
  code: |
    class LSTMEncoder(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden):
            super().__init__()
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)

        def forward(self, tokens, mask=None):
            if mask is None:
                mask = torch.ones_like(tokens, dtype=torch.bool)
            state, history = None, []
            for x in self.embedding(tokens).unbind(1):
                state = self.cell(x)
                history.append(state)
            hs, cs = (torch.stack(part, 1) for part in zip(*history))
            rows, last = torch.arange(len(tokens), device=tokens.device), mask.sum(1) - 1
            return hs * mask[..., None], (hs[rows, last], cs[rows, last])
- exercise: LSTMEncoder
  kind: ordinary
  note: "Repeats the last state at the padding."
  code: |
    class LSTMEncoder(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden):
            super().__init__()
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)

        def forward(self, tokens, mask=None):
            if mask is None:
                mask = torch.ones_like(tokens, dtype=torch.bool)
            x = self.embedding(tokens)
            h = c = x.new_zeros(len(x), self.cell.hidden_size)
            states = x.new_zeros(*tokens.shape, self.cell.hidden_size)
            for t in range(tokens.shape[1]):
                m = mask[:, t, None].to(x.dtype)
                new_h, new_c = self.cell(x[:, t], (h, c))
                h, c = h.lerp(new_h, m), c.lerp(new_c, m)
                states[:, t] = h
            return states, (h, c)
- exercise: LSTMEncoder
  kind: subtle
  note: "The final c has read the padding."
  code: |
    class LSTMEncoder(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden):
            super().__init__()
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)

        def forward(self, tokens, mask=None):
            if mask is None:
                mask = torch.ones_like(tokens, dtype=torch.bool)
            state, history = None, []
            for x in self.embedding(tokens).unbind(1):
                state = self.cell(x, state)
                history.append(state)
            hs, cs = (torch.stack(part, 1) for part in zip(*history))
            rows, last = torch.arange(len(tokens), device=tokens.device), mask.sum(1) - 1
            return hs * mask[..., None], (hs[rows, last], cs[:, -1])
- exercise: LSTMEncoder
  kind: subtle
  note: "Id 0 is made special, so it never learns."
  code: |
    class LSTMEncoder(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden):
            super().__init__()
            self.embedding = nn.Embedding(vocab_size, d_embed, padding_idx=0)
            self.cell = nn.LSTMCell(d_embed, d_hidden)

        def forward(self, tokens, mask=None):
            if mask is None:
                mask = torch.ones_like(tokens, dtype=torch.bool)
            x = self.embedding(tokens)
            h = c = x.new_zeros(len(x), self.cell.hidden_size)
            states = x.new_zeros(*tokens.shape, self.cell.hidden_size)
            for t in range(tokens.shape[1]):
                m = mask[:, t, None].to(x.dtype)
                new_h, new_c = self.cell(x[:, t], (h, c))
                h, c = h.lerp(new_h, m), c.lerp(new_c, m)
                states[:, t] = new_h * m
            return states, (h, c)
- exercise: AdditiveAttention
  kind: right
  note: "Uses the concatenated form of the score."
  code: |
    class AdditiveAttention(nn.Module):
        def __init__(self, d_query, d_key, d_attention):
            super().__init__()
            self.w_q = nn.Linear(d_query, d_attention, bias=False)
            self.w_k = nn.Linear(d_key, d_attention, bias=False)
            self.v = nn.Linear(d_attention, 1, bias=False)

        def forward(self, query, keys, mask=None):
            pairs = torch.cat([query[:, None].expand(-1, keys.shape[1], -1), keys], -1)
            both = torch.cat([self.w_q.weight, self.w_k.weight], 1)
            scores = (pairs @ both.T).tanh() @ self.v.weight[0]
            weights = scores.softmax(1) if mask is None else masked_softmax(scores, mask)
            return torch.einsum("bn,bnd->bd", weights, keys), weights
- exercise: AdditiveAttention
  kind: right
  note: "Puts the keys first, so the query broadcasts as it is."
  code: |
    class AdditiveAttention(nn.Module):
        def __init__(self, d_query, d_key, d_attention):
            super().__init__()
            self.w_q = nn.Linear(d_query, d_attention, bias=False)
            self.w_k = nn.Linear(d_key, d_attention, bias=False)
            self.v = nn.Linear(d_attention, 1, bias=False)

        def forward(self, query, keys, mask=None):
            scores = self.v(torch.tanh(self.w_k(keys.transpose(0, 1)) + self.w_q(query)))[..., 0].T
            if mask is None:
                mask = torch.ones_like(scores, dtype=torch.bool)
            weights = masked_softmax(scores, mask)
            return (keys.mT @ weights[..., None])[..., 0], weights
- exercise: AdditiveAttention
  kind: ordinary
  note: "Applies tanh to each term separately."
  code: |
    class AdditiveAttention(nn.Module):
        def __init__(self, d_query, d_key, d_attention):
            super().__init__()
            self.w_q = nn.Linear(d_query, d_attention, bias=False)
            self.w_k = nn.Linear(d_key, d_attention, bias=False)
            self.v = nn.Linear(d_attention, 1, bias=False)

        def forward(self, query, keys, mask=None):
            scores = self.v(self.w_k(keys.transpose(0, 1)).tanh() + self.w_q(query).tanh())[..., 0].T
            if mask is None:
                mask = torch.ones_like(scores, dtype=torch.bool)
            weights = masked_softmax(scores, mask)
            return (keys.mT @ weights[..., None])[..., 0], weights
- exercise: AdditiveAttention
  kind: ordinary
  note: "With no mask, the softmax runs over the batch."
  code: |
    class AdditiveAttention(nn.Module):
        def __init__(self, d_query, d_key, d_attention):
            super().__init__()
            self.w_q = nn.Linear(d_query, d_attention, bias=False)
            self.w_k = nn.Linear(d_key, d_attention, bias=False)
            self.v = nn.Linear(d_attention, 1, bias=False)

        def forward(self, query, keys, mask=None):
            pairs = torch.cat([query[:, None].expand(-1, keys.shape[1], -1), keys], -1)
            both = torch.cat([self.w_q.weight, self.w_k.weight], 1)
            scores = (pairs @ both.T).tanh() @ self.v.weight[0]
            weights = scores.softmax(0) if mask is None else masked_softmax(scores, mask)
            return torch.einsum("bn,bnd->bd", weights, keys), weights
- exercise: AdditiveAttention
  kind: subtle
  note: "A finite fill makes an empty row uniform."
  code: |
    class AdditiveAttention(nn.Module):
        def __init__(self, d_query, d_key, d_attention):
            super().__init__()
            self.w_q = nn.Linear(d_query, d_attention, bias=False)
            self.w_k = nn.Linear(d_key, d_attention, bias=False)
            self.v = nn.Linear(d_attention, 1, bias=False)

        def forward(self, query, keys, mask=None):
            scores = self.v(torch.tanh(self.w_k(keys.transpose(0, 1)) + self.w_q(query)))[..., 0].T
            if mask is None:
                mask = torch.ones_like(scores, dtype=torch.bool)
            weights = scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1)
            return (keys.mT @ weights[..., None])[..., 0], weights
- exercise: AdditiveAttention
  kind: subtle
  note: "Masks after the softmax and renormalises, which fails when a blocked score dominates."
  code: |
    class AdditiveAttention(nn.Module):
        def __init__(self, d_query, d_key, d_attention):
            super().__init__()
            self.w_q = nn.Linear(d_query, d_attention, bias=False)
            self.w_k = nn.Linear(d_key, d_attention, bias=False)
            self.v = nn.Linear(d_attention, 1, bias=False)

        def forward(self, query, keys, mask=None):
            pairs = torch.cat([query[:, None].expand(-1, keys.shape[1], -1), keys], -1)
            both = torch.cat([self.w_q.weight, self.w_k.weight], 1)
            scores = (pairs @ both.T).tanh() @ self.v.weight[0]
            weights = scores.softmax(1)
            if mask is not None:
                weights = nn.functional.normalize(weights * mask, p=1, dim=1)
            return torch.einsum("bn,bnd->bd", weights, keys), weights
- exercise: MultiplicativeAttention
  kind: right
  note: "Reuses masked_attention and cancels its scale."
  code: |
    class MultiplicativeAttention(nn.Module):
        def __init__(self, d_query, d_key):
            super().__init__()
            self.w = nn.Linear(d_query, d_key, bias=False)

        def forward(self, query, keys, mask=None):
            q = self.w(query)[:, None] * keys.shape[-1] ** 0.5
            context, weights = masked_attention(q, keys, keys, None if mask is None else mask[:, None])
            return context[:, 0], weights[:, 0]
- exercise: MultiplicativeAttention
  kind: right
  note: "Maps the keys into the query's space instead."
  code: |
    class MultiplicativeAttention(nn.Module):
        def __init__(self, d_query, d_key):
            super().__init__()
            self.w = nn.Linear(d_query, d_key, bias=False)

        def forward(self, query, keys, mask=None):
            scores = torch.einsum("bnk,kq,bq->bn", keys, self.w.weight, query)
            weights = torch.softmax(scores, -1) if mask is None else masked_softmax(scores, mask)
            return (weights.unsqueeze(2) * keys).sum(1), weights
- exercise: MultiplicativeAttention
  kind: ordinary
  note: "Keeps masked_attention's scale."
  code: |
    class MultiplicativeAttention(nn.Module):
        def __init__(self, d_query, d_key):
            super().__init__()
            self.w = nn.Linear(d_query, d_key, bias=False)

        def forward(self, query, keys, mask=None):
            q = self.w(query)[:, None]
            context, weights = masked_attention(q, keys, keys, None if mask is None else mask[:, None])
            return context[:, 0], weights[:, 0]
- exercise: MultiplicativeAttention
  kind: ordinary
  note: "Averages the weighted keys."
  code: |
    class MultiplicativeAttention(nn.Module):
        def __init__(self, d_query, d_key):
            super().__init__()
            self.w = nn.Linear(d_query, d_key, bias=False)

        def forward(self, query, keys, mask=None):
            scores = torch.einsum("bnk,kq,bq->bn", keys, self.w.weight, query)
            weights = torch.softmax(scores, -1) if mask is None else masked_softmax(scores, mask)
            return (weights.unsqueeze(2) * keys).mean(1), weights
- exercise: MultiplicativeAttention
  kind: subtle
  note: "Cancels the scale with d_query, right only when it equals d_key."
  code: |
    class MultiplicativeAttention(nn.Module):
        def __init__(self, d_query, d_key):
            super().__init__()
            self.w = nn.Linear(d_query, d_key, bias=False)

        def forward(self, query, keys, mask=None):
            q = self.w(query)[:, None] * query.shape[-1] ** 0.5
            context, weights = masked_attention(q, keys, keys, None if mask is None else mask[:, None])
            return context[:, 0], weights[:, 0]
- exercise: MultiplicativeAttention
  kind: subtle
  note: "A bare squeeze drops a batch or length of 1."
  code: |
    class MultiplicativeAttention(nn.Module):
        def __init__(self, d_query, d_key):
            super().__init__()
            self.w = nn.Linear(d_query, d_key, bias=False)

        def forward(self, query, keys, mask=None):
            q = self.w(query)[:, None] * keys.shape[-1] ** 0.5
            context, weights = masked_attention(q, keys, keys, None if mask is None else mask[:, None])
            return context.squeeze(), weights.squeeze()
- exercise: DecoderStep
  kind: right
  note: "Chooses the score with match, and joins with hstack."
  code: |
    class DecoderStep(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden, score="additive"):
            super().__init__()
            match score:
                case "additive":
                    self.attention = AdditiveAttention(d_hidden, d_hidden, d_hidden)
                case "multiplicative":
                    self.attention = MultiplicativeAttention(d_hidden, d_hidden)
                case _:
                    raise ValueError(score)
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)
            self.combine = nn.Linear(2 * d_hidden, d_hidden)
            self.output = nn.Linear(d_hidden, vocab_size)

        def forward(self, token, state, memory, mask=None):
            new = self.cell(self.embedding(token), state)
            context, weights = self.attention(new[0], memory, mask)
            mixed = self.combine(torch.hstack((new[0], context))).tanh()
            return self.output(mixed), new, weights
- exercise: DecoderStep
  kind: right
  note: "Applies the two halves of combine separately."
  code: |
    class DecoderStep(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden, score="additive"):
            super().__init__()
            kinds = {"additive": (AdditiveAttention, 3), "multiplicative": (MultiplicativeAttention, 2)}
            if score not in list(kinds):
                raise ValueError(f"unknown score {score!r}")
            make, n_sizes = kinds[score]
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)
            self.attention = make(*[d_hidden] * n_sizes)
            self.combine = nn.Linear(d_hidden * 2, d_hidden)
            self.output = nn.Linear(d_hidden, vocab_size)

        def forward(self, token, state, memory, mask=None):
            h, c = self.cell(self.embedding(token), state)
            context, weights = self.attention(h, memory, mask=mask)
            for_h, for_context = self.combine.weight.chunk(2, dim=1)
            mixed = torch.tanh(h @ for_h.T + context @ for_context.T + self.combine.bias)
            return self.output(mixed), (h, c), weights
- exercise: DecoderStep
  kind: ordinary
  note: "Attends with the old h."
  code: |
    class DecoderStep(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden, score="additive"):
            super().__init__()
            match score:
                case "additive":
                    self.attention = AdditiveAttention(d_hidden, d_hidden, d_hidden)
                case "multiplicative":
                    self.attention = MultiplicativeAttention(d_hidden, d_hidden)
                case _:
                    raise ValueError(score)
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)
            self.combine = nn.Linear(2 * d_hidden, d_hidden)
            self.output = nn.Linear(d_hidden, vocab_size)

        def forward(self, token, state, memory, mask=None):
            new = self.cell(self.embedding(token), state)
            context, weights = self.attention(state[0], memory, mask)
            mixed = self.combine(torch.hstack((new[0], context))).tanh()
            return self.output(mixed), new, weights
- exercise: DecoderStep
  kind: ordinary
  note: "Returns the combined vector as the new h."
  code: |
    class DecoderStep(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden, score="additive"):
            super().__init__()
            kinds = {"additive": (AdditiveAttention, 3), "multiplicative": (MultiplicativeAttention, 2)}
            if score not in list(kinds):
                raise ValueError(f"unknown score {score!r}")
            make, n_sizes = kinds[score]
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)
            self.attention = make(*[d_hidden] * n_sizes)
            self.combine = nn.Linear(d_hidden * 2, d_hidden)
            self.output = nn.Linear(d_hidden, vocab_size)

        def forward(self, token, state, memory, mask=None):
            h, c = self.cell(self.embedding(token), state)
            context, weights = self.attention(h, memory, mask=mask)
            for_h, for_context = self.combine.weight.chunk(2, dim=1)
            mixed = torch.tanh(h @ for_h.T + context @ for_context.T + self.combine.bias)
            return self.output(mixed), (mixed, c), weights
- exercise: DecoderStep
  kind: subtle
  note: "An unknown score raises KeyError."
  code: |
    class DecoderStep(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden, score="additive"):
            super().__init__()
            kinds = {"additive": (AdditiveAttention, 3), "multiplicative": (MultiplicativeAttention, 2)}
            make, n_sizes = kinds[score]
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)
            self.attention = make(*[d_hidden] * n_sizes)
            self.combine = nn.Linear(d_hidden * 2, d_hidden)
            self.output = nn.Linear(d_hidden, vocab_size)

        def forward(self, token, state, memory, mask=None):
            h, c = self.cell(self.embedding(token), state)
            context, weights = self.attention(h, memory, mask=mask)
            for_h, for_context = self.combine.weight.chunk(2, dim=1)
            mixed = torch.tanh(h @ for_h.T + context @ for_context.T + self.combine.bias)
            return self.output(mixed), (h, c), weights
- exercise: DecoderStep
  kind: subtle
  note: "Detaches the incoming state, so no gradient reaches earlier steps."
  code: |
    class DecoderStep(nn.Module):
        def __init__(self, vocab_size, d_embed, d_hidden, score="additive"):
            super().__init__()
            match score:
                case "additive":
                    self.attention = AdditiveAttention(d_hidden, d_hidden, d_hidden)
                case "multiplicative":
                    self.attention = MultiplicativeAttention(d_hidden, d_hidden)
                case _:
                    raise ValueError(score)
            self.embedding = nn.Embedding(vocab_size, d_embed)
            self.cell = nn.LSTMCell(d_embed, d_hidden)
            self.combine = nn.Linear(2 * d_hidden, d_hidden)
            self.output = nn.Linear(d_hidden, vocab_size)

        def forward(self, token, state, memory, mask=None):
            new = self.cell(self.embedding(token), tuple(s.detach() for s in state))
            context, weights = self.attention(new[0], memory, mask)
            mixed = self.combine(torch.hstack((new[0], context))).tanh()
            return self.output(mixed), new, weights
