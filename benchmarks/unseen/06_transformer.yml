# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: sinusoidal_positions
  kind: right
  note: "Reads sines and cosines off complex numbers."
  code: |
    def sinusoidal_positions(n, d_model, dtype=torch.float32, device=None):
        even = torch.arange(0, d_model, 2, dtype=torch.float64)
        angle = torch.outer(torch.arange(n, dtype=torch.float64), 10000.0 ** (-even / d_model))
        z = torch.polar(torch.ones_like(angle), angle)
        table = torch.view_as_real(z).flip(-1).flatten(1)[:, :d_model]
        return table.to(device=device, dtype=dtype)
- exercise: sinusoidal_positions
  kind: right
  note: "Computes each entry with math."
  code: |
    def sinusoidal_positions(n, d_model, dtype=torch.float32, device=None):
        def entry(t, j):
            wave = math.cos if j % 2 else math.sin
            return wave(t / 10000 ** ((j - j % 2) / d_model))
        rows = [[entry(t, j) for j in range(d_model)] for t in range(n)]
        return torch.tensor(rows, dtype=dtype, device=device)
- exercise: sinusoidal_positions
  kind: ordinary
  note: "Cosines are in the even columns."
  code: |
    def sinusoidal_positions(n, d_model, dtype=torch.float32, device=None):
        even = torch.arange(0, d_model, 2, dtype=torch.float64)
        angle = torch.outer(torch.arange(n, dtype=torch.float64), 10000.0 ** (-even / d_model))
        z = torch.polar(torch.ones_like(angle), angle)
        table = torch.view_as_real(z).flatten(1)[:, :d_model]
        return table.to(device=device, dtype=dtype)
- exercise: sinusoidal_positions
  kind: ordinary
  note: "Each odd column has a frequency of its own."
  code: |
    def sinusoidal_positions(n, d_model, dtype=torch.float32, device=None):
        def entry(t, j):
            wave = math.cos if j % 2 else math.sin
            return wave(t / 10000 ** (j / d_model))
        rows = [[entry(t, j) for j in range(d_model)] for t in range(n)]
        return torch.tensor(rows, dtype=dtype, device=device)
- exercise: sinusoidal_positions
  kind: subtle
  note: "The table passes through float32 on its way to float64."
  code: |
    def sinusoidal_positions(n, d_model, dtype=torch.float32, device=None):
        def entry(t, j):
            wave = math.cos if j % 2 else math.sin
            return wave(t / 10000 ** ((j - j % 2) / d_model))
        rows = [[entry(t, j) for j in range(d_model)] for t in range(n)]
        return torch.tensor(rows).to(device=device, dtype=dtype)
- exercise: sinusoidal_positions
  kind: subtle
  note: "Rounds an odd width up in the exponent too."
  code: |
    def sinusoidal_positions(n, d_model, dtype=torch.float32, device=None):
        even = torch.arange(0, d_model, 2, dtype=torch.float64)
        angle = torch.outer(torch.arange(n, dtype=torch.float64), 10000.0 ** (-even / (2 * len(even))))
        z = torch.polar(torch.ones_like(angle), angle)
        table = torch.view_as_real(z).flip(-1).flatten(1)[:, :d_model]
        return table.to(device=device, dtype=dtype)
- exercise: EncoderLayer
  kind: right
  note: "Loops over pairs of add-and-norm and sublayer."
  code: |
    class EncoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.add_norm1, self.add_norm2 = (AddNorm(d_model, dropout) for _ in range(2))
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)

        def forward(self, x, mask=None):
            def attend(t):
                return self.self_attention(t, t, mask)[0]
            for wrap, f in ((self.add_norm1, attend), (self.add_norm2, self.feed_forward)):
                x = wrap(x, f(x))
            return x
- exercise: EncoderLayer
  kind: right
  note: "Deep-copies the add-and-norm and expands the mask."
  code: |
    import copy

    class EncoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model=d_model, n_heads=n_heads)
            self.feed_forward = FeedForward(d_model=d_model, d_ff=d_ff)
            self.add_norm1 = AddNorm(d_model, dropout=dropout)
            self.add_norm2 = copy.deepcopy(self.add_norm1)

        def forward(self, x, mask=None):
            if mask is not None:
                mask = mask.repeat(1, x.shape[1], 1)
            seen, _ = self.self_attention(x, memory=x, mask=mask)
            h = self.add_norm1(x, seen)
            return self.add_norm2(h, self.feed_forward(h))
- exercise: EncoderLayer
  kind: ordinary
  note: "The second residual starts from x."
  code: |
    import copy

    class EncoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model=d_model, n_heads=n_heads)
            self.feed_forward = FeedForward(d_model=d_model, d_ff=d_ff)
            self.add_norm1 = AddNorm(d_model, dropout=dropout)
            self.add_norm2 = copy.deepcopy(self.add_norm1)

        def forward(self, x, mask=None):
            if mask is not None:
                mask = mask.repeat(1, x.shape[1], 1)
            seen, _ = self.self_attention(x, memory=x, mask=mask)
            h = self.add_norm1(x, seen)
            return self.add_norm2(x, self.feed_forward(h))
- exercise: EncoderLayer
  kind: ordinary
  note: "Never passes the mask on."
  code: |
    class EncoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.add_norm1, self.add_norm2 = (AddNorm(d_model, dropout) for _ in range(2))
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)

        def forward(self, x, mask=None):
            def attend(t):
                return self.self_attention(t, t)[0]
            for wrap, f in ((self.add_norm1, attend), (self.add_norm2, self.feed_forward)):
                x = wrap(x, f(x))
            return x
- exercise: EncoderLayer
  kind: subtle
  note: "A shallow copy shares the norm's parameters."
  code: |
    import copy

    class EncoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model=d_model, n_heads=n_heads)
            self.feed_forward = FeedForward(d_model=d_model, d_ff=d_ff)
            self.add_norm1 = AddNorm(d_model, dropout=dropout)
            self.add_norm2 = copy.copy(self.add_norm1)

        def forward(self, x, mask=None):
            if mask is not None:
                mask = mask.repeat(1, x.shape[1], 1)
            seen, _ = self.self_attention(x, memory=x, mask=mask)
            h = self.add_norm1(x, seen)
            return self.add_norm2(h, self.feed_forward(h))
- exercise: EncoderLayer
  kind: subtle
  note: "Swaps the add-and-norm's arguments, so dropout hits the residual."
  code: |
    class EncoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.add_norm1, self.add_norm2 = (AddNorm(d_model, dropout) for _ in range(2))
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)

        def forward(self, x, mask=None):
            def attend(t):
                return self.self_attention(t, t, mask)[0]
            for wrap, f in ((self.add_norm1, attend), (self.add_norm2, self.feed_forward)):
                x = wrap(f(x), x)
            return x
- exercise: Transformer
  kind: right
  note: "Folds the encoder with reduce and concatenates the weights."
  code: |
    from functools import reduce

    class Transformer(nn.Module):
        def __init__(self, source_vocab, target_vocab, d_model, n_heads, d_ff, n_layers=6,
                     dropout=0.0, pad_id=0, use_positions=True):
            super().__init__()
            self.pad, self.positional = pad_id, use_positions
            self.source_embedding = nn.Embedding(source_vocab, d_model)
            self.target_embedding = nn.Embedding(target_vocab, d_model)
            self.encoder_layers, self.decoder_layers = nn.ModuleList(), nn.ModuleList()
            for _ in range(n_layers):
                self.encoder_layers.append(EncoderLayer(d_model, n_heads, d_ff, dropout))
                self.decoder_layers.append(DecoderLayer(d_model, n_heads, d_ff, dropout))
            self.projection = nn.Linear(d_model, target_vocab)

        def _enter(self, table, ids):
            x = table(ids)
            if self.positional:
                x = x + sinusoidal_positions(*x.shape[1:], dtype=x.dtype, device=x.device)
            return x, ids.ne(self.pad)[:, None]

        def encode(self, source):
            x, mask = self._enter(self.source_embedding, source)
            return reduce(lambda h, layer: layer(h, mask), self.encoder_layers, x), mask

        def decode(self, target, memory, memory_mask):
            y, mask = self._enter(self.target_embedding, target)
            maps = []
            for layer in self.decoder_layers:
                y, w = layer(y, memory, mask, memory_mask)
                maps.append(w[:, None])
            return self.projection(y), torch.cat(maps, 1)

        def forward(self, source, target):
            return self.decode(target, *self.encode(source))
- exercise: Transformer
  kind: right
  note: "Memoises position tables by length, dtype and device."
  code: |
    from functools import reduce

    class Transformer(nn.Module):
        def __init__(self, source_vocab, target_vocab, d_model, n_heads, d_ff, n_layers=6,
                     dropout=0.0, pad_id=0, use_positions=True):
            super().__init__()
            self.pad, self.positional = pad_id, use_positions
            self.source_embedding = nn.Embedding(source_vocab, d_model)
            self.target_embedding = nn.Embedding(target_vocab, d_model)
            self.encoder_layers, self.decoder_layers = nn.ModuleList(), nn.ModuleList()
            for _ in range(n_layers):
                self.encoder_layers.append(EncoderLayer(d_model, n_heads, d_ff, dropout))
                self.decoder_layers.append(DecoderLayer(d_model, n_heads, d_ff, dropout))
            self._tables = {}
            self.projection = nn.Linear(d_model, target_vocab)

        def _enter(self, table, ids):
            x = table(ids)
            if self.positional:
                key = (x.shape[1], x.shape[2], x.dtype, x.device)
                if key not in self._tables:
                    self._tables[key] = sinusoidal_positions(*key)
                x = x + self._tables[key]
            return x, padding_mask(ids, self.pad)

        def encode(self, source):
            x, mask = self._enter(self.source_embedding, source)
            return reduce(lambda h, layer: layer(h, mask), self.encoder_layers, x), mask

        def decode(self, target, memory, memory_mask):
            y, mask = self._enter(self.target_embedding, target)
            maps = []
            for layer in self.decoder_layers:
                y, w = layer(y, memory, mask, memory_mask)
                maps += [w]
            return self.projection(y), torch.stack(maps).transpose(0, 1)

        def forward(self, source, target):
            return self.decode(target, *self.encode(source))
- exercise: Transformer
  kind: ordinary
  note: "Every encoder layer reads the embeddings."
  code: |
    from functools import reduce

    class Transformer(nn.Module):
        def __init__(self, source_vocab, target_vocab, d_model, n_heads, d_ff, n_layers=6,
                     dropout=0.0, pad_id=0, use_positions=True):
            super().__init__()
            self.pad, self.positional = pad_id, use_positions
            self.source_embedding = nn.Embedding(source_vocab, d_model)
            self.target_embedding = nn.Embedding(target_vocab, d_model)
            self.encoder_layers, self.decoder_layers = nn.ModuleList(), nn.ModuleList()
            for _ in range(n_layers):
                self.encoder_layers.append(EncoderLayer(d_model, n_heads, d_ff, dropout))
                self.decoder_layers.append(DecoderLayer(d_model, n_heads, d_ff, dropout))
            self.projection = nn.Linear(d_model, target_vocab)

        def _enter(self, table, ids):
            x = table(ids)
            if self.positional:
                x = x + sinusoidal_positions(*x.shape[1:], dtype=x.dtype, device=x.device)
            return x, ids.ne(self.pad)[:, None]

        def encode(self, source):
            x, mask = self._enter(self.source_embedding, source)
            return reduce(lambda h, layer: layer(x, mask), self.encoder_layers, x), mask

        def decode(self, target, memory, memory_mask):
            y, mask = self._enter(self.target_embedding, target)
            maps = []
            for layer in self.decoder_layers:
                y, w = layer(y, memory, mask, memory_mask)
                maps.append(w[:, None])
            return self.projection(y), torch.cat(maps, 1)

        def forward(self, source, target):
            return self.decode(target, *self.encode(source))
- exercise: Transformer
  kind: ordinary
  note: "The weights have the layer axis first."
  code: |
    from functools import reduce

    class Transformer(nn.Module):
        def __init__(self, source_vocab, target_vocab, d_model, n_heads, d_ff, n_layers=6,
                     dropout=0.0, pad_id=0, use_positions=True):
            super().__init__()
            self.pad, self.positional = pad_id, use_positions
            self.source_embedding = nn.Embedding(source_vocab, d_model)
            self.target_embedding = nn.Embedding(target_vocab, d_model)
            self.encoder_layers, self.decoder_layers = nn.ModuleList(), nn.ModuleList()
            for _ in range(n_layers):
                self.encoder_layers.append(EncoderLayer(d_model, n_heads, d_ff, dropout))
                self.decoder_layers.append(DecoderLayer(d_model, n_heads, d_ff, dropout))
            self._tables = {}
            self.projection = nn.Linear(d_model, target_vocab)

        def _enter(self, table, ids):
            x = table(ids)
            if self.positional:
                key = (x.shape[1], x.shape[2], x.dtype, x.device)
                if key not in self._tables:
                    self._tables[key] = sinusoidal_positions(*key)
                x = x + self._tables[key]
            return x, padding_mask(ids, self.pad)

        def encode(self, source):
            x, mask = self._enter(self.source_embedding, source)
            return reduce(lambda h, layer: layer(h, mask), self.encoder_layers, x), mask

        def decode(self, target, memory, memory_mask):
            y, mask = self._enter(self.target_embedding, target)
            maps = []
            for layer in self.decoder_layers:
                y, w = layer(y, memory, mask, memory_mask)
                maps += [w]
            return self.projection(y), torch.stack(maps)

        def forward(self, source, target):
            return self.decode(target, *self.encode(source))
- exercise: Transformer
  kind: subtle
  note: "Counts only real tokens as positions, which differs with padding inside or in front."
  code: |
    from functools import reduce

    class Transformer(nn.Module):
        def __init__(self, source_vocab, target_vocab, d_model, n_heads, d_ff, n_layers=6,
                     dropout=0.0, pad_id=0, use_positions=True):
            super().__init__()
            self.pad, self.positional = pad_id, use_positions
            self.source_embedding = nn.Embedding(source_vocab, d_model)
            self.target_embedding = nn.Embedding(target_vocab, d_model)
            self.encoder_layers, self.decoder_layers = nn.ModuleList(), nn.ModuleList()
            for _ in range(n_layers):
                self.encoder_layers.append(EncoderLayer(d_model, n_heads, d_ff, dropout))
                self.decoder_layers.append(DecoderLayer(d_model, n_heads, d_ff, dropout))
            self.projection = nn.Linear(d_model, target_vocab)

        def _enter(self, table, ids):
            x = table(ids)
            if self.positional:
                x = x + sinusoidal_positions(*x.shape[1:], dtype=x.dtype, device=x.device)[
                    (ids.ne(self.pad).cumsum(1) - 1).clamp(min=0)]
            return x, ids.ne(self.pad)[:, None]

        def encode(self, source):
            x, mask = self._enter(self.source_embedding, source)
            return reduce(lambda h, layer: layer(h, mask), self.encoder_layers, x), mask

        def decode(self, target, memory, memory_mask):
            y, mask = self._enter(self.target_embedding, target)
            maps = []
            for layer in self.decoder_layers:
                y, w = layer(y, memory, mask, memory_mask)
                maps.append(w[:, None])
            return self.projection(y), torch.cat(maps, 1)

        def forward(self, source, target):
            return self.decode(target, *self.encode(source))
- exercise: Transformer
  kind: subtle
  note: "The decoder layers never get the dropout."
  code: |
    from functools import reduce

    class Transformer(nn.Module):
        def __init__(self, source_vocab, target_vocab, d_model, n_heads, d_ff, n_layers=6,
                     dropout=0.0, pad_id=0, use_positions=True):
            super().__init__()
            self.pad, self.positional = pad_id, use_positions
            self.source_embedding = nn.Embedding(source_vocab, d_model)
            self.target_embedding = nn.Embedding(target_vocab, d_model)
            self.encoder_layers, self.decoder_layers = nn.ModuleList(), nn.ModuleList()
            for _ in range(n_layers):
                self.encoder_layers.append(EncoderLayer(d_model, n_heads, d_ff, dropout))
                self.decoder_layers.append(DecoderLayer(d_model, n_heads, d_ff))
            self._tables = {}
            self.projection = nn.Linear(d_model, target_vocab)

        def _enter(self, table, ids):
            x = table(ids)
            if self.positional:
                key = (x.shape[1], x.shape[2], x.dtype, x.device)
                if key not in self._tables:
                    self._tables[key] = sinusoidal_positions(*key)
                x = x + self._tables[key]
            return x, padding_mask(ids, self.pad)

        def encode(self, source):
            x, mask = self._enter(self.source_embedding, source)
            return reduce(lambda h, layer: layer(h, mask), self.encoder_layers, x), mask

        def decode(self, target, memory, memory_mask):
            y, mask = self._enter(self.target_embedding, target)
            maps = []
            for layer in self.decoder_layers:
                y, w = layer(y, memory, mask, memory_mask)
                maps += [w]
            return self.projection(y), torch.stack(maps).transpose(0, 1)

        def forward(self, source, target):
            return self.decode(target, *self.encode(source))
- exercise: teacher_forced_loss
  kind: right
  note: "Selects the real labels and uses log_softmax."
  code: |
    def teacher_forced_loss(model, source, target, pad_id):
        labels = target[:, 1:]
        real = labels != pad_id
        logits = model(source, target[:, :-1])[0][real]
        return -logits.log_softmax(-1).gather(1, labels[real][:, None]).mean()
- exercise: teacher_forced_loss
  kind: right
  note: "Relabels the padding as -100 and puts the classes on axis 1."
  code: |
    def teacher_forced_loss(model, source, target, pad_id):
        logits, _ = model(source, target[:, :-1])
        labels = target[:, 1:].clone()
        labels[labels == pad_id] = -100
        each = F.cross_entropy(logits.permute(0, 2, 1), labels, reduction="none")
        return each.sum() / (labels >= 0).sum()
- exercise: teacher_forced_loss
  kind: ordinary
  note: "The decoder reads its own labels."
  code: |
    def teacher_forced_loss(model, source, target, pad_id):
        labels = target[:, 1:]
        real = labels != pad_id
        logits = model(source, labels)[0][real]
        return -logits.log_softmax(-1).gather(1, labels[real][:, None]).mean()
- exercise: teacher_forced_loss
  kind: ordinary
  note: "The mean counts the padding."
  code: |
    def teacher_forced_loss(model, source, target, pad_id):
        logits, _ = model(source, target[:, :-1])
        labels = target[:, 1:].clone()
        labels[labels == pad_id] = -100
        each = F.cross_entropy(logits.permute(0, 2, 1), labels, reduction="none")
        return each.mean()
- exercise: teacher_forced_loss
  kind: subtle
  note: "Writes -100 into the caller's target."
  code: |
    def teacher_forced_loss(model, source, target, pad_id):
        logits, _ = model(source, target[:, :-1].clone())
        labels = target[:, 1:]
        labels[labels == pad_id] = -100
        each = F.cross_entropy(logits.permute(0, 2, 1), labels, reduction="none")
        return each.sum() / (labels >= 0).sum()
- exercise: teacher_forced_loss
  kind: subtle
  note: "Leaves real labels of id 0 out of the count."
  code: |
    def teacher_forced_loss(model, source, target, pad_id):
        logits, _ = model(source, target[:, :-1])
        labels = target[:, 1:].clone()
        labels[labels == pad_id] = -100
        each = F.cross_entropy(logits.permute(0, 2, 1), labels, reduction="none")
        return each.sum() / (labels > 0).sum()
- exercise: greedy_decode
  kind: right
  note: "Lets ended rows run on, and blanks them at the end."
  code: |
    @torch.no_grad()
    def greedy_decode(model, source, start_id, end_id, pad_id, max_length):
        encoded = model.encode(source)
        ys = source.new_full((len(source), 1), start_id)
        while ys.shape[1] <= max_length and not (ys == end_id).any(1).all():
            best = model.decode(ys, *encoded)[0][:, -1].argmax(-1, keepdim=True)
            ys = torch.cat([ys, best], 1)
        ys = ys[:, 1:]
        ends = (ys == end_id).long()
        return ys.masked_fill(ends.cumsum(1) - ends > 0, pad_id)
- exercise: greedy_decode
  kind: right
  note: "Decodes only the rows that are still live, into a buffer."
  code: |
    def greedy_decode(model, source, start_id, end_id, pad_id, max_length):
        with torch.no_grad():
            memory, mask = model.encode(source)
            out = torch.full((source.size(0), max_length + 1), pad_id, device=source.device)
            out[:, 0] = start_id
            live = torch.arange(source.size(0), device=source.device)
            for t in range(1, max_length + 1):
                logits, _ = model.decode(out[live, :t], memory[live], mask[live])
                best = logits[:, -1].max(dim=-1).indices
                out[live, t] = best
                live = live[best != end_id]
                if live.numel() == 0:
                    break
        return out[:, 1 : t + 1]
- exercise: greedy_decode
  kind: ordinary
  note: "Blanks the end token too."
  code: |
    @torch.no_grad()
    def greedy_decode(model, source, start_id, end_id, pad_id, max_length):
        encoded = model.encode(source)
        ys = source.new_full((len(source), 1), start_id)
        while ys.shape[1] <= max_length and not (ys == end_id).any(1).all():
            best = model.decode(ys, *encoded)[0][:, -1].argmax(-1, keepdim=True)
            ys = torch.cat([ys, best], 1)
        ys = ys[:, 1:]
        ends = (ys == end_id).long()
        return ys.masked_fill(ends.cumsum(1) > 0, pad_id)
- exercise: greedy_decode
  kind: ordinary
  note: "Always returns max_length columns."
  code: |
    def greedy_decode(model, source, start_id, end_id, pad_id, max_length):
        with torch.no_grad():
            memory, mask = model.encode(source)
            out = torch.full((source.size(0), max_length + 1), pad_id, device=source.device)
            out[:, 0] = start_id
            live = torch.arange(source.size(0), device=source.device)
            for t in range(1, max_length + 1):
                logits, _ = model.decode(out[live, :t], memory[live], mask[live])
                best = logits[:, -1].max(dim=-1).indices
                out[live, t] = best
                live = live[best != end_id]
                if live.numel() == 0:
                    break
        return out[:, 1:]
- exercise: greedy_decode
  kind: subtle
  note: "A written pad also ends its row."
  code: |
    def greedy_decode(model, source, start_id, end_id, pad_id, max_length):
        with torch.no_grad():
            memory, mask = model.encode(source)
            out = torch.full((source.size(0), max_length + 1), pad_id, device=source.device)
            out[:, 0] = start_id
            live = torch.arange(source.size(0), device=source.device)
            for t in range(1, max_length + 1):
                logits, _ = model.decode(out[live, :t], memory[live], mask[live])
                best = logits[:, -1].max(dim=-1).indices
                out[live, t] = best
                live = live[(best != end_id) & (best != pad_id)]
                if live.numel() == 0:
                    break
        return out[:, 1 : t + 1]
- exercise: greedy_decode
  kind: subtle
  note: "Stops on the total count of end tokens, so one row that repeats it stops the others."
  code: |
    @torch.no_grad()
    def greedy_decode(model, source, start_id, end_id, pad_id, max_length):
        encoded = model.encode(source)
        ys = source.new_full((len(source), 1), start_id)
        while ys.shape[1] <= max_length and (ys == end_id).sum() < len(ys):
            best = model.decode(ys, *encoded)[0][:, -1].argmax(-1, keepdim=True)
            ys = torch.cat([ys, best], 1)
        ys = ys[:, 1:]
        ends = (ys == end_id).long()
        return ys.masked_fill(ends.cumsum(1) - ends > 0, pad_id)
