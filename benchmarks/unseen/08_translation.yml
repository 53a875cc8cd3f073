# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: RMSNorm
  kind: right
  note: "Gets the mean square from the Euclidean norm."
  code: |
    class RMSNorm(nn.Module):
        def __init__(self, d_model, eps=1e-6):
            super().__init__()
            self.weight = nn.Parameter(torch.full((d_model,), 1.0))
            self.tiny = eps

        def forward(self, x):
            length = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
            return x * self.weight / (length**2 / x.size(-1) + self.tiny).sqrt()
- exercise: RMSNorm
  kind: right
  note: "Computes in at least float32, as T5 does."
  code: |
    class RMSNorm(nn.Module):
        def __init__(self, d_model, eps=1e-6):
            super().__init__()
            self.variance_epsilon = eps
            self.weight = nn.Parameter(torch.ones(d_model))

        def forward(self, x):
            y = x.to(torch.promote_types(x.dtype, torch.float32))
            scale = torch.rsqrt(y.pow(2).mean(-1, keepdim=True) + self.variance_epsilon)
            return self.weight * (y * scale).type_as(x)
- exercise: RMSNorm
  kind: ordinary
  note: "Does not divide by the number of features."
  code: |
    class RMSNorm(nn.Module):
        def __init__(self, d_model, eps=1e-6):
            super().__init__()
            self.weight = nn.Parameter(torch.full((d_model,), 1.0))
            self.tiny = eps

        def forward(self, x):
            length = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
            return x * self.weight / (length**2 + self.tiny).sqrt()
- exercise: RMSNorm
  kind: ordinary
  note: "Uses the variance in place of the mean square."
  code: |
    class RMSNorm(nn.Module):
        def __init__(self, d_model, eps=1e-6):
            super().__init__()
            self.variance_epsilon = eps
            self.weight = nn.Parameter(torch.ones(d_model))

        def forward(self, x):
            y = x.to(torch.promote_types(x.dtype, torch.float32))
            scale = torch.rsqrt(y.var(-1, correction=0, keepdim=True) + self.variance_epsilon)
            return self.weight * (y * scale).type_as(x)
- exercise: RMSNorm
  kind: subtle
  note: "Adds eps to the sum, so it is divided by d_model."
  code: |
    class RMSNorm(nn.Module):
        def __init__(self, d_model, eps=1e-6):
            super().__init__()
            self.weight = nn.Parameter(torch.full((d_model,), 1.0))
            self.tiny = eps

        def forward(self, x):
            length = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
            return x * self.weight / ((length**2 + self.tiny) / x.size(-1)).sqrt()
- exercise: RMSNorm
  kind: subtle
  note: "No gradient flows through the scale."
  code: |
    class RMSNorm(nn.Module):
        def __init__(self, d_model, eps=1e-6):
            super().__init__()
            self.variance_epsilon = eps
            self.weight = nn.Parameter(torch.ones(d_model))

        def forward(self, x):
            y = x.to(torch.promote_types(x.dtype, torch.float32))
            scale = torch.rsqrt(y.detach().pow(2).mean(-1, keepdim=True) + self.variance_epsilon)
            return self.weight * (y * scale).type_as(x)
- exercise: position_bias
  kind: right
  note: "Finds each row with bisect and looks it up with F.embedding."
  code: |
    from bisect import bisect_right

    def position_bias(table, starts, n_q, n_k, bidirectional=True):
        def row(i, j):
            bucket = bisect_right(starts, abs(i - j)) - 1
            if j <= i:
                return bucket
            return len(starts) + bucket if bidirectional else 0
        rows = [[row(i, j) for j in range(n_k)] for i in range(n_k - n_q, n_k)]
        return F.embedding(torch.tensor(rows, device=table.device), table).movedim(-1, 0)
- exercise: position_bias
  kind: right
  note: "Counts the starts passed on the full square, and keeps the last rows."
  code: |
    def position_bias(table, starts, n_q, n_k, bidirectional=True):
        pos = torch.arange(n_k, device=table.device)
        back = (pos[:, None] - pos)[-n_q:]
        distance = back.abs() if bidirectional else back.clamp(min=0)
        rows = torch.zeros_like(back)
        for start in starts[1:]:
            rows += distance >= start
        if bidirectional:
            rows += len(starts) * (back < 0)
        return table.T[:, rows]
- exercise: position_bias
  kind: ordinary
  note: "A distance equal to a start stays in the bucket before."
  code: |
    def position_bias(table, starts, n_q, n_k, bidirectional=True):
        pos = torch.arange(n_k, device=table.device)
        back = (pos[:, None] - pos)[-n_q:]
        distance = back.abs() if bidirectional else back.clamp(min=0)
        rows = torch.zeros_like(back)
        for start in starts[1:]:
            rows += distance > start
        if bidirectional:
            rows += len(starts) * (back < 0)
        return table.T[:, rows]
- exercise: position_bias
  kind: ordinary
  note: "The query's own key counts as ahead."
  code: |
    from bisect import bisect_right

    def position_bias(table, starts, n_q, n_k, bidirectional=True):
        def row(i, j):
            bucket = bisect_right(starts, abs(i - j)) - 1
            if j < i:
                return bucket
            return len(starts) + bucket if bidirectional else 0
        rows = [[row(i, j) for j in range(n_k)] for i in range(n_k - n_q, n_k)]
        return F.embedding(torch.tensor(rows, device=table.device), table).movedim(-1, 0)
- exercise: position_bias
  kind: subtle
  note: "The queries are the first positions."
  code: |
    def position_bias(table, starts, n_q, n_k, bidirectional=True):
        pos = torch.arange(n_k, device=table.device)
        back = (pos[:, None] - pos)[:n_q]
        distance = back.abs() if bidirectional else back.clamp(min=0)
        rows = torch.zeros_like(back)
        for start in starts[1:]:
            rows += distance >= start
        if bidirectional:
            rows += len(starts) * (back < 0)
        return table.T[:, rows]
- exercise: position_bias
  kind: subtle
  note: "In one direction, keys ahead read their bucket instead of row 0."
  code: |
    from bisect import bisect_right

    def position_bias(table, starts, n_q, n_k, bidirectional=True):
        def row(i, j):
            bucket = bisect_right(starts, abs(i - j)) - 1
            if j <= i:
                return bucket
            return bucket + len(starts) * bidirectional
        rows = [[row(i, j) for j in range(n_k)] for i in range(n_k - n_q, n_k)]
        return F.embedding(torch.tensor(rows, device=table.device), table).movedim(-1, 0)
- exercise: KVCache
  kind: right
  note: "Keeps chunks and joins them in properties."
  code: |
    class KVCache:
        def __init__(self):
            self._chunks = []

        def _joined(self, which):
            return torch.cat([pair[which] for pair in self._chunks], 2) if self._chunks else None

        keys = property(lambda self: self._joined(0))
        values = property(lambda self: self._joined(1))

        def __len__(self):
            return sum(k.shape[2] for k, _ in self._chunks)

        def append(self, keys, values):
            self._chunks.append((keys.clone(), values.clone()))

        def reorder(self, rows):
            self._chunks = [(k[rows], v[rows]) for k, v in self._chunks]
- exercise: KVCache
  kind: right
  note: "Counts positions itself and restacks the rows."
  code: |
    class KVCache:
        def __init__(self):
            self.keys = self.values = None
            self.n = 0

        def __len__(self):
            return self.n

        def append(self, keys, values):
            for name, new in (("keys", keys), ("values", values)):
                old = getattr(self, name)
                setattr(self, name, new if old is None else torch.concat((old, new), dim=-2))
            self.n += keys.size(-2)

        def reorder(self, rows):
            if self.keys is None:
                return
            self.keys = torch.stack([self.keys[r] for r in rows])
            self.values = torch.stack([self.values[r] for r in rows])
- exercise: KVCache
  kind: ordinary
  note: "Puts new positions before the old."
  code: |
    class KVCache:
        def __init__(self):
            self.keys = self.values = None
            self.n = 0

        def __len__(self):
            return self.n

        def append(self, keys, values):
            for name, new in (("keys", keys), ("values", values)):
                old = getattr(self, name)
                setattr(self, name, new if old is None else torch.concat((new, old), dim=-2))
            self.n += keys.size(-2)

        def reorder(self, rows):
            if self.keys is None:
                return
            self.keys = torch.stack([self.keys[r] for r in rows])
            self.values = torch.stack([self.values[r] for r in rows])
- exercise: KVCache
  kind: ordinary
  note: "Reorders only the keys."
  code: |
    class KVCache:
        def __init__(self):
            self._chunks = []

        def _joined(self, which):
            return torch.cat([pair[which] for pair in self._chunks], 2) if self._chunks else None

        keys = property(lambda self: self._joined(0))
        values = property(lambda self: self._joined(1))

        def __len__(self):
            return sum(k.shape[2] for k, _ in self._chunks)

        def append(self, keys, values):
            self._chunks.append((keys.clone(), values.clone()))

        def reorder(self, rows):
            self._chunks = [(k[rows], v) for k, v in self._chunks]
- exercise: KVCache
  kind: subtle
  note: "The length counts appends, not positions."
  code: |
    class KVCache:
        def __init__(self):
            self._chunks = []

        def _joined(self, which):
            return torch.cat([pair[which] for pair in self._chunks], 2) if self._chunks else None

        keys = property(lambda self: self._joined(0))
        values = property(lambda self: self._joined(1))

        def __len__(self):
            return len(self._chunks)

        def append(self, keys, values):
            self._chunks.append((keys.clone(), values.clone()))

        def reorder(self, rows):
            self._chunks = [(k[rows], v[rows]) for k, v in self._chunks]
- exercise: KVCache
  kind: subtle
  note: "Skips reorder for rows 0, 1, ..., although the batch should shrink."
  code: |
    class KVCache:
        def __init__(self):
            self.keys = self.values = None
            self.n = 0

        def __len__(self):
            return self.n

        def append(self, keys, values):
            for name, new in (("keys", keys), ("values", values)):
                old = getattr(self, name)
                setattr(self, name, new if old is None else torch.concat((old, new), dim=-2))
            self.n += keys.size(-2)

        def reorder(self, rows):
            if self.keys is None or rows == list(range(len(rows))):
                return
            self.keys = torch.stack([self.keys[r] for r in rows])
            self.values = torch.stack([self.values[r] for r in rows])
- exercise: T5Attention
  kind: right
  note: "Uses a throwaway cache when it is given none."
  code: |
    class T5Attention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.n_heads = n_heads
            for letter in "qkvo":
                setattr(self, "w_" + letter, nn.Linear(d_model, d_model, bias=False))

        def forward(self, x, memory, mask=None, bias=None, cache=None):
            store = KVCache() if cache is None else cache
            if memory is not None:
                store.append(*(split_heads(w(memory), self.n_heads) for w in (self.w_k, self.w_v)))
            scores = split_heads(self.w_q(x), self.n_heads) @ store.keys.mT
            if bias is not None:
                scores = scores + bias
            weights = scores.softmax(-1) if mask is None else masked_softmax(scores, mask.unsqueeze(-3))
            return self.w_o(merge_heads(weights @ store.values)), weights
- exercise: T5Attention
  kind: right
  note: "Splits the heads itself and uses einsum."
  code: |
    class T5Attention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.n_heads = n_heads
            for letter in "qkvo":
                setattr(self, "w_" + letter, nn.Linear(d_model, d_model, bias=False))

        def forward(self, x, memory, mask=None, bias=None, cache=None):
            def heads(t):
                return t.unflatten(-1, (self.n_heads, -1)).transpose(1, 2)
            if memory is not None:
                k, v = heads(self.w_k(memory)), heads(self.w_v(memory))
                if cache is not None:
                    cache.append(k, v)
            if cache is not None:
                k, v = cache.keys, cache.values
            s = torch.einsum("bhqd,bhkd->bhqk", heads(self.w_q(x)), k) + (0 if bias is None else bias)
            allowed = x.new_ones(len(x), x.shape[1], k.shape[2], dtype=torch.bool)
            if mask is not None:
                allowed = allowed & mask
            w = masked_softmax(s, allowed[:, None])
            return self.w_o(torch.einsum("bhqk,bhkd->bqhd", w, v).flatten(2)), w
- exercise: T5Attention
  kind: ordinary
  note: "Still divides by the root of d_head."
  code: |
    class T5Attention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.n_heads = n_heads
            for letter in "qkvo":
                setattr(self, "w_" + letter, nn.Linear(d_model, d_model, bias=False))

        def forward(self, x, memory, mask=None, bias=None, cache=None):
            store = KVCache() if cache is None else cache
            if memory is not None:
                store.append(*(split_heads(w(memory), self.n_heads) for w in (self.w_k, self.w_v)))
            scores = split_heads(self.w_q(x), self.n_heads) @ store.keys.mT / math.sqrt(store.keys.shape[-1])
            if bias is not None:
                scores = scores + bias
            weights = scores.softmax(-1) if mask is None else masked_softmax(scores, mask.unsqueeze(-3))
            return self.w_o(merge_heads(weights @ store.values)), weights
- exercise: T5Attention
  kind: ordinary
  note: "Merges the heads without swapping the axes."
  code: |
    class T5Attention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.n_heads = n_heads
            for letter in "qkvo":
                setattr(self, "w_" + letter, nn.Linear(d_model, d_model, bias=False))

        def forward(self, x, memory, mask=None, bias=None, cache=None):
            def heads(t):
                return t.unflatten(-1, (self.n_heads, -1)).transpose(1, 2)
            if memory is not None:
                k, v = heads(self.w_k(memory)), heads(self.w_v(memory))
                if cache is not None:
                    cache.append(k, v)
            if cache is not None:
                k, v = cache.keys, cache.values
            s = torch.einsum("bhqd,bhkd->bhqk", heads(self.w_q(x)), k) + (0 if bias is None else bias)
            allowed = x.new_ones(len(x), x.shape[1], k.shape[2], dtype=torch.bool)
            if mask is not None:
                allowed = allowed & mask
            w = masked_softmax(s, allowed[:, None])
            return self.w_o(torch.einsum("bhqk,bhkd->bhqd", w, v).reshape(x.shape)), w
- exercise: T5Attention
  kind: subtle
  note: "`cache or KVCache()` discards an empty cache."
  code: |
    class T5Attention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.n_heads = n_heads
            for letter in "qkvo":
                setattr(self, "w_" + letter, nn.Linear(d_model, d_model, bias=False))

        def forward(self, x, memory, mask=None, bias=None, cache=None):
            store = cache or KVCache()
            if memory is not None:
                store.append(*(split_heads(w(memory), self.n_heads) for w in (self.w_k, self.w_v)))
            scores = split_heads(self.w_q(x), self.n_heads) @ store.keys.mT
            if bias is not None:
                scores = scores + bias
            weights = scores.softmax(-1) if mask is None else masked_softmax(scores, mask.unsqueeze(-3))
            return self.w_o(merge_heads(weights @ store.values)), weights
- exercise: T5Attention
  kind: subtle
  note: "unsqueeze(1) is wrong for a 2-D mask."
  code: |
    class T5Attention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.n_heads = n_heads
            for letter in "qkvo":
                setattr(self, "w_" + letter, nn.Linear(d_model, d_model, bias=False))

        def forward(self, x, memory, mask=None, bias=None, cache=None):
            store = KVCache() if cache is None else cache
            if memory is not None:
                store.append(*(split_heads(w(memory), self.n_heads) for w in (self.w_k, self.w_v)))
            scores = split_heads(self.w_q(x), self.n_heads) @ store.keys.mT
            if bias is not None:
                scores = scores + bias
            weights = scores.softmax(-1) if mask is None else masked_softmax(scores, mask.unsqueeze(1))
            return self.w_o(merge_heads(weights @ store.values)), weights
- exercise: T5Block
  kind: right
  note: "Sizes the causal mask from the bias."
  code: |
    class T5Block(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, decoder=False):
            super().__init__()
            self.is_decoder = decoder
            self.self_norm, self.self_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            if decoder:
                self.cross_norm, self.cross_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            self.ff_norm, self.feed_forward = RMSNorm(d_model), FeedForward(d_model, d_ff)

        def forward(self, x, bias, memory=None, source_mask=None, self_cache=None, cross_cache=None):
            n, n_k = bias.shape[-2:]
            mask, weights = source_mask, None
            if self.is_decoder:
                mask = torch.ones(n, n_k, dtype=torch.bool, device=x.device).tril(n_k - n)
            z = self.self_norm(x)
            x = x + self.self_attention(z, z, mask, bias, self_cache)[0]
            if self.is_decoder:
                read, weights = self.cross_attention(self.cross_norm(x), memory, source_mask, None, cross_cache)
                x = x + read
            return x + self.feed_forward(self.ff_norm(x)), weights
- exercise: T5Block
  kind: right
  note: "Puts True columns for the cache in front of a triangle."
  code: |
    class T5Block(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, decoder=False):
            super().__init__()
            self.self_norm, self.self_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            if decoder:
                self.cross_norm, self.cross_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            self.ff_norm, self.feed_forward = RMSNorm(d_model), FeedForward(d_model, d_ff)

        def forward(self, x, bias, memory=None, source_mask=None, self_cache=None, cross_cache=None):
            n, past = x.shape[1], len(self_cache or ())
            mask, weights = source_mask, None
            if hasattr(self, "cross_attention"):
                mask = F.pad(causal_mask(n, x.device), (past, 0), value=True)
            z = self.self_norm(x)
            x = x + self.self_attention(z, z, mask=mask, bias=bias, cache=self_cache)[0]
            if hasattr(self, "cross_attention"):
                read, weights = self.cross_attention(self.cross_norm(x), memory, mask=source_mask, cache=cross_cache)
                x = x + read
            return x + self.feed_forward(self.ff_norm(x)), weights
- exercise: T5Block
  kind: ordinary
  note: "Keys and values come from the unnormalised x."
  code: |
    class T5Block(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, decoder=False):
            super().__init__()
            self.is_decoder = decoder
            self.self_norm, self.self_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            if decoder:
                self.cross_norm, self.cross_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            self.ff_norm, self.feed_forward = RMSNorm(d_model), FeedForward(d_model, d_ff)

        def forward(self, x, bias, memory=None, source_mask=None, self_cache=None, cross_cache=None):
            n, n_k = bias.shape[-2:]
            mask, weights = source_mask, None
            if self.is_decoder:
                mask = torch.ones(n, n_k, dtype=torch.bool, device=x.device).tril(n_k - n)
            z = self.self_norm(x)
            x = x + self.self_attention(z, x, mask, bias, self_cache)[0]
            if self.is_decoder:
                read, weights = self.cross_attention(self.cross_norm(x), memory, source_mask, None, cross_cache)
                x = x + read
            return x + self.feed_forward(self.ff_norm(x)), weights
- exercise: T5Block
  kind: ordinary
  note: "The first residual starts from the normalised copy."
  code: |
    class T5Block(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, decoder=False):
            super().__init__()
            self.self_norm, self.self_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            if decoder:
                self.cross_norm, self.cross_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            self.ff_norm, self.feed_forward = RMSNorm(d_model), FeedForward(d_model, d_ff)

        def forward(self, x, bias, memory=None, source_mask=None, self_cache=None, cross_cache=None):
            n, past = x.shape[1], len(self_cache or ())
            mask, weights = source_mask, None
            if hasattr(self, "cross_attention"):
                mask = F.pad(causal_mask(n, x.device), (past, 0), value=True)
            z = self.self_norm(x)
            x = z + self.self_attention(z, z, mask=mask, bias=bias, cache=self_cache)[0]
            if hasattr(self, "cross_attention"):
                read, weights = self.cross_attention(self.cross_norm(x), memory, mask=source_mask, cache=cross_cache)
                x = x + read
            return x + self.feed_forward(self.ff_norm(x)), weights
- exercise: T5Block
  kind: subtle
  note: "Drops the causal mask once the cache holds anything, wrong for several new positions."
  code: |
    class T5Block(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, decoder=False):
            super().__init__()
            self.self_norm, self.self_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            if decoder:
                self.cross_norm, self.cross_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            self.ff_norm, self.feed_forward = RMSNorm(d_model), FeedForward(d_model, d_ff)

        def forward(self, x, bias, memory=None, source_mask=None, self_cache=None, cross_cache=None):
            n, past = x.shape[1], len(self_cache or ())
            mask, weights = source_mask, None
            if hasattr(self, "cross_attention"):
                mask = None if past else causal_mask(n, x.device)
            z = self.self_norm(x)
            x = x + self.self_attention(z, z, mask=mask, bias=bias, cache=self_cache)[0]
            if hasattr(self, "cross_attention"):
                read, weights = self.cross_attention(self.cross_norm(x), memory, mask=source_mask, cache=cross_cache)
                x = x + read
            return x + self.feed_forward(self.ff_norm(x)), weights
- exercise: T5Block
  kind: subtle
  note: "Skips cross-attention when memory is None."
  code: |
    class T5Block(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, decoder=False):
            super().__init__()
            self.is_decoder = decoder
            self.self_norm, self.self_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            if decoder:
                self.cross_norm, self.cross_attention = RMSNorm(d_model), T5Attention(d_model, n_heads)
            self.ff_norm, self.feed_forward = RMSNorm(d_model), FeedForward(d_model, d_ff)

        def forward(self, x, bias, memory=None, source_mask=None, self_cache=None, cross_cache=None):
            n, n_k = bias.shape[-2:]
            mask, weights = source_mask, None
            if self.is_decoder:
                mask = torch.ones(n, n_k, dtype=torch.bool, device=x.device).tril(n_k - n)
            z = self.self_norm(x)
            x = x + self.self_attention(z, z, mask, bias, self_cache)[0]
            if memory is not None:
                read, weights = self.cross_attention(self.cross_norm(x), memory, source_mask, None, cross_cache)
                x = x + read
            return x + self.feed_forward(self.ff_norm(x)), weights
- exercise: beam_search
  kind: right
  note: "Plain Python with heapq.nlargest."
  code: |
    import heapq

    def beam_search(step, start_id, end_id, beam_size, max_length, length_penalty=0.0):
        if min(beam_size, max_length) < 1:
            raise ValueError("beam_size and max_length must be at least 1")
        live, done = [(0.0, 0, [start_id])], []
        while live:
            table = step([seq[-1] for _, _, seq in live], [parent for _, parent, _ in live]).tolist()
            candidates = [
                (total + p, row, seq + [token])
                for row, (total, _, seq) in enumerate(live)
                for token, p in enumerate(table[row])
                if p > -math.inf
            ]
            live = []
            for total, row, seq in heapq.nlargest(beam_size - len(done), candidates):
                if seq[-1] == end_id or len(seq) > max_length:
                    done.append((seq[1:], total / (len(seq) - 1) ** length_penalty))
                else:
                    live.append((total, row, seq))
        return sorted(done, key=lambda pair: -pair[1])
- exercise: beam_search
  kind: right
  note: "Takes topk of the flattened totals."
  code: |
    def beam_search(step, start_id, end_id, beam_size, max_length, length_penalty=0.0):
        if beam_size < 1 or max_length < 1:
            raise ValueError("need positive sizes")
        seqs, totals, tokens, parents, done = [[]], [0.0], [start_id], [0], []
        for length in range(1, max_length + 1):
            logp = step(tokens, parents).detach().cpu().double()
            flat = (logp + logp.new_tensor(totals)[:, None]).flatten()
            room = min(beam_size - len(done), int(flat.isfinite().sum()))
            best = flat.topk(room)
            old, seqs, totals, tokens, parents = seqs, [], [], [], []
            for total, index in zip(best.values.tolist(), best.indices.tolist()):
                row, token = divmod(index, logp.shape[1])
                if token == end_id or length == max_length:
                    done.append((old[row] + [token], total / length**length_penalty))
                else:
                    seqs.append(old[row] + [token])
                    totals.append(total)
                    tokens.append(token)
                    parents.append(row)
            if not seqs:
                break
        done.sort(key=lambda pair: pair[1], reverse=True)
        return done
- exercise: beam_search
  kind: ordinary
  note: "Finished hypotheses take no room."
  code: |
    def beam_search(step, start_id, end_id, beam_size, max_length, length_penalty=0.0):
        if beam_size < 1 or max_length < 1:
            raise ValueError("need positive sizes")
        seqs, totals, tokens, parents, done = [[]], [0.0], [start_id], [0], []
        for length in range(1, max_length + 1):
            logp = step(tokens, parents).detach().cpu().double()
            flat = (logp + logp.new_tensor(totals)[:, None]).flatten()
            room = min(beam_size, int(flat.isfinite().sum()))
            best = flat.topk(room)
            old, seqs, totals, tokens, parents = seqs, [], [], [], []
            for total, index in zip(best.values.tolist(), best.indices.tolist()):
                row, token = divmod(index, logp.shape[1])
                if token == end_id or length == max_length:
                    done.append((old[row] + [token], total / length**length_penalty))
                else:
                    seqs.append(old[row] + [token])
                    totals.append(total)
                    tokens.append(token)
                    parents.append(row)
            if not seqs:
                break
        done.sort(key=lambda pair: pair[1], reverse=True)
        return done
- exercise: beam_search
  kind: ordinary
  note: "The penalty's length counts the start token."
  code: |
    import heapq

    def beam_search(step, start_id, end_id, beam_size, max_length, length_penalty=0.0):
        if min(beam_size, max_length) < 1:
            raise ValueError("beam_size and max_length must be at least 1")
        live, done = [(0.0, 0, [start_id])], []
        while live:
            table = step([seq[-1] for _, _, seq in live], [parent for _, parent, _ in live]).tolist()
            candidates = [
                (total + p, row, seq + [token])
                for row, (total, _, seq) in enumerate(live)
                for token, p in enumerate(table[row])
                if p > -math.inf
            ]
            live = []
            for total, row, seq in heapq.nlargest(beam_size - len(done), candidates):
                if seq[-1] == end_id or len(seq) > max_length:
                    done.append((seq[1:], total / len(seq) ** length_penalty))
                else:
                    live.append((total, row, seq))
        return sorted(done, key=lambda pair: -pair[1])
- exercise: beam_search
  kind: subtle
  note: "Drops certain tokens, whose log-probability is exactly 0."
  code: |
    import heapq

    def beam_search(step, start_id, end_id, beam_size, max_length, length_penalty=0.0):
        if min(beam_size, max_length) < 1:
            raise ValueError("beam_size and max_length must be at least 1")
        live, done = [(0.0, 0, [start_id])], []
        while live:
            table = step([seq[-1] for _, _, seq in live], [parent for _, parent, _ in live]).tolist()
            candidates = [
                (total + p, row, seq + [token])
                for row, (total, _, seq) in enumerate(live)
                for token, p in enumerate(table[row])
                if -math.inf < p < 0
            ]
            live = []
            for total, row, seq in heapq.nlargest(beam_size - len(done), candidates):
                if seq[-1] == end_id or len(seq) > max_length:
                    done.append((seq[1:], total / (len(seq) - 1) ** length_penalty))
                else:
                    live.append((total, row, seq))
        return sorted(done, key=lambda pair: -pair[1])
- exercise: beam_search
  kind: subtle
  note: "Ignores a negative penalty."
  code: |
    def beam_search(step, start_id, end_id, beam_size, max_length, length_penalty=0.0):
        if beam_size < 1 or max_length < 1:
            raise ValueError("need positive sizes")
        seqs, totals, tokens, parents, done = [[]], [0.0], [start_id], [0], []
        for length in range(1, max_length + 1):
            logp = step(tokens, parents).detach().cpu().double()
            flat = (logp + logp.new_tensor(totals)[:, None]).flatten()
            room = min(beam_size - len(done), int(flat.isfinite().sum()))
            best = flat.topk(room)
            old, seqs, totals, tokens, parents = seqs, [], [], [], []
            for total, index in zip(best.values.tolist(), best.indices.tolist()):
                row, token = divmod(index, logp.shape[1])
                if token == end_id or length == max_length:
                    done.append((old[row] + [token], total / length**length_penalty if length_penalty > 0 else total))
                else:
                    seqs.append(old[row] + [token])
                    totals.append(total)
                    tokens.append(token)
                    parents.append(row)
            if not seqs:
                break
        done.sort(key=lambda pair: pair[1], reverse=True)
        return done
