# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: LayerNorm
  kind: right
  note: "Uses var_mean, rsqrt and addcmul."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.eps = eps
            self.register_parameter("weight", nn.Parameter(torch.ones(d_model)))
            self.register_parameter("bias", nn.Parameter(torch.zeros(d_model)))

        def forward(self, x):
            var, mean = torch.var_mean(x, dim=-1, correction=0, keepdim=True)
            return torch.addcmul(self.bias, (x - mean) * (var + self.eps).rsqrt(), self.weight)
- exercise: LayerNorm
  kind: right
  note: "Initialises as torch's own layers do, and sums by einsum."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.d, self.epsilon = d_model, eps
            self.weight = nn.Parameter(torch.empty(d_model))
            self.bias = nn.Parameter(torch.empty(d_model))
            self.reset_parameters()

        def reset_parameters(self):
            nn.init.ones_(self.weight)
            nn.init.zeros_(self.bias)

        def forward(self, x):
            c = x - x.mean(-1, keepdim=True)
            var = torch.einsum("...i,...i->...", c, c)[..., None] / self.d
            return c / (var + self.epsilon) ** 0.5 * self.weight + self.bias
- exercise: LayerNorm
  kind: right
  note: "Flattens to a matrix of tokens."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.bias = nn.Parameter(torch.tensor([0.0] * d_model))
            self.weight = nn.Parameter(torch.tensor([1.0] * d_model))
            self.eps = eps

        def forward(self, x):
            rows = x.reshape(-1, x.shape[-1])
            rows = rows - rows.mean(1)[:, None]
            rows = rows / torch.sqrt(rows.square().mean(1)[:, None] + self.eps)
            return (rows * self.weight + self.bias).reshape(x.shape)
- exercise: LayerNorm
  kind: ordinary
  note: "The variance divides by d - 1."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.eps = eps
            self.register_parameter("weight", nn.Parameter(torch.ones(d_model)))
            self.register_parameter("bias", nn.Parameter(torch.zeros(d_model)))

        def forward(self, x):
            var, mean = torch.var_mean(x, dim=-1, keepdim=True)
            return torch.addcmul(self.bias, (x - mean) * (var + self.eps).rsqrt(), self.weight)
- exercise: LayerNorm
  kind: ordinary
  note: "Divides by the variance."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.d, self.epsilon = d_model, eps
            self.weight = nn.Parameter(torch.empty(d_model))
            self.bias = nn.Parameter(torch.empty(d_model))
            self.reset_parameters()

        def reset_parameters(self):
            nn.init.ones_(self.weight)
            nn.init.zeros_(self.bias)

        def forward(self, x):
            c = x - x.mean(-1, keepdim=True)
            var = torch.einsum("...i,...i->...", c, c)[..., None] / self.d
            return c / (var + self.epsilon) * self.weight + self.bias
- exercise: LayerNorm
  kind: ordinary
  note: "One gain serves all the features."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.bias = nn.Parameter(torch.tensor([0.0] * d_model))
            self.weight = nn.Parameter(torch.tensor(1.0))
            self.eps = eps

        def forward(self, x):
            rows = x.reshape(-1, x.shape[-1])
            rows = rows - rows.mean(1)[:, None]
            rows = rows / torch.sqrt(rows.square().mean(1)[:, None] + self.eps)
            return (rows * self.weight + self.bias).reshape(x.shape)
- exercise: LayerNorm
  kind: subtle
  note: "Adds the bias before the gain, unseen at initialisation."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.bias = nn.Parameter(torch.tensor([0.0] * d_model))
            self.weight = nn.Parameter(torch.tensor([1.0] * d_model))
            self.eps = eps

        def forward(self, x):
            rows = x.reshape(-1, x.shape[-1])
            rows = rows - rows.mean(1)[:, None]
            rows = rows / torch.sqrt(rows.square().mean(1)[:, None] + self.eps)
            return ((rows + self.bias) * self.weight).reshape(x.shape)
- exercise: LayerNorm
  kind: subtle
  note: "Floors the variance at eps instead of adding it."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.eps = eps
            self.register_parameter("weight", nn.Parameter(torch.ones(d_model)))
            self.register_parameter("bias", nn.Parameter(torch.zeros(d_model)))

        def forward(self, x):
            var, mean = torch.var_mean(x, dim=-1, correction=0, keepdim=True)
            return torch.addcmul(self.bias, (x - mean) * var.clamp_min(self.eps).rsqrt(), self.weight)
- exercise: LayerNorm
  kind: subtle
  note: "Squares a norm taken by sqrt, so a flat token has NaN gradients."
  code: |
    class LayerNorm(nn.Module):
        def __init__(self, d_model, eps=1e-5):
            super().__init__()
            self.bias = nn.Parameter(torch.tensor([0.0] * d_model))
            self.weight = nn.Parameter(torch.tensor([1.0] * d_model))
            self.eps = eps

        def forward(self, x):
            rows = x.reshape(-1, x.shape[-1])
            rows = rows - rows.mean(1)[:, None]
            sigma = rows.square().mean(1)[:, None].sqrt()
            rows = rows / torch.sqrt(sigma**2 + self.eps)
            return (rows * self.weight + self.bias).reshape(x.shape)
- exercise: FeedForward
  kind: right
  note: "Applies the ReLU in place on its own hidden tensor."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear1 = nn.Linear(d_model, d_ff)
            self.act = nn.ReLU(inplace=True)
            self.linear2 = nn.Linear(d_ff, d_model)

        def forward(self, x):
            for layer in (self.linear1, self.act, self.linear2):
                x = layer(x)
            return x
- exercise: FeedForward
  kind: right
  note: "Writes the ReLU as a product with a comparison."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear2 = nn.Linear(in_features=d_ff, out_features=d_model)
            self.linear1 = nn.Linear(in_features=d_model, out_features=d_ff)

        def forward(self, x):
            h = self.linear1(x)
            return self.linear2(h * (h > 0))
- exercise: FeedForward
  kind: right
  note: "Multiplies by the layers' weights itself."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear1, self.linear2 = nn.Linear(d_model, d_ff), nn.Linear(d_ff, d_model)

        def forward(self, x):
            h = (x @ self.linear1.weight.T + self.linear1.bias).clamp(min=0)
            return h @ self.linear2.weight.T + self.linear2.bias
- exercise: FeedForward
  kind: ordinary
  note: "The ReLU comes after both layers."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear1 = nn.Linear(d_model, d_ff)
            self.act = nn.ReLU(inplace=True)
            self.linear2 = nn.Linear(d_ff, d_model)

        def forward(self, x):
            for layer in (self.linear1, self.linear2, self.act):
                x = layer(x)
            return x
- exercise: FeedForward
  kind: ordinary
  note: "Passes on the gate, without the values."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear2 = nn.Linear(in_features=d_ff, out_features=d_model)
            self.linear1 = nn.Linear(in_features=d_model, out_features=d_ff)

        def forward(self, x):
            h = self.linear1(x)
            return self.linear2((h > 0).to(h.dtype))
- exercise: FeedForward
  kind: ordinary
  note: "Leaves out the second bias."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear1, self.linear2 = nn.Linear(d_model, d_ff), nn.Linear(d_ff, d_model)

        def forward(self, x):
            h = (x @ self.linear1.weight.T + self.linear1.bias).clamp(min=0)
            return h @ self.linear2.weight.T
- exercise: FeedForward
  kind: subtle
  note: "ReLU6 caps large activations."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear1 = nn.Linear(d_model, d_ff)
            self.act = nn.ReLU6(inplace=True)
            self.linear2 = nn.Linear(d_ff, d_model)

        def forward(self, x):
            for layer in (self.linear1, self.act, self.linear2):
                x = layer(x)
            return x
- exercise: FeedForward
  kind: subtle
  note: "Adds the paper's dropout, which acts in training."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear2 = nn.Linear(in_features=d_ff, out_features=d_model)
            self.linear1 = nn.Linear(in_features=d_model, out_features=d_ff)

        def forward(self, x):
            h = self.linear1(x)
            return self.linear2(F.dropout(h.relu(), 0.1, self.training))
- exercise: FeedForward
  kind: subtle
  note: "Compares with zeros made on the CPU."
  code: |
    class FeedForward(nn.Module):
        def __init__(self, d_model, d_ff):
            super().__init__()
            self.linear2 = nn.Linear(in_features=d_ff, out_features=d_model)
            self.linear1 = nn.Linear(in_features=d_model, out_features=d_ff)

        def forward(self, x):
            h = self.linear1(x)
            return self.linear2(torch.maximum(h, torch.zeros(h.shape)))
- exercise: AddNorm
  kind: right
  note: "Draws its own Bernoulli mask."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.keep = 1 - dropout
            self.norm = LayerNorm(d_model)

        def forward(self, x, sublayer_output):
            s = sublayer_output
            if self.training:
                s = s * torch.empty_like(s).bernoulli_(self.keep) / self.keep
            return self.norm(x + s)
- exercise: AddNorm
  kind: right
  note: "Uses F.dropout and the library's norm, which exercise 1 covered."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.p = dropout
            self.norm = nn.LayerNorm(d_model)

        def forward(self, x, sublayer_output):
            return self.norm(torch.add(x, F.dropout(sublayer_output, self.p, self.training)))
- exercise: AddNorm
  kind: right
  note: "Drops a tensor of ones and multiplies by it."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.drop = nn.Dropout(dropout) if dropout else nn.Identity()
            self.norm = LayerNorm(d_model)

        def forward(self, x, sublayer_output):
            gate = self.drop(torch.ones_like(sublayer_output))
            return self.norm(x + gate * sublayer_output)
- exercise: AddNorm
  kind: ordinary
  note: "Normalises only the sublayer's output."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.drop = nn.Dropout(dropout) if dropout else nn.Identity()
            self.norm = LayerNorm(d_model)

        def forward(self, x, sublayer_output):
            gate = self.drop(torch.ones_like(sublayer_output))
            return x + self.norm(gate * sublayer_output)
- exercise: AddNorm
  kind: ordinary
  note: "Drops the residual too."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.drop = nn.Dropout(dropout) if dropout else nn.Identity()
            self.norm = LayerNorm(d_model)

        def forward(self, x, sublayer_output):
            gate = self.drop(torch.ones_like(sublayer_output))
            return self.norm(gate * (x + sublayer_output))
- exercise: AddNorm
  kind: ordinary
  note: "Does not rescale the survivors."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.keep = 1 - dropout
            self.norm = LayerNorm(d_model)

        def forward(self, x, sublayer_output):
            s = sublayer_output
            if self.training:
                s = s * torch.empty_like(s).bernoulli_(self.keep)
            return self.norm(x + s)
- exercise: AddNorm
  kind: subtle
  note: "Tests the method self.train, which is always true."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.keep = 1 - dropout
            self.norm = LayerNorm(d_model)

        def forward(self, x, sublayer_output):
            s = sublayer_output
            if self.train:
                s = s * torch.empty_like(s).bernoulli_(self.keep) / self.keep
            return self.norm(x + s)
- exercise: AddNorm
  kind: subtle
  note: "One dropout pattern serves every token."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.drop = nn.Dropout(dropout) if dropout else nn.Identity()
            self.norm = LayerNorm(d_model)

        def forward(self, x, sublayer_output):
            gate = self.drop(x.new_ones(x.shape[-1]))
            return self.norm(x + gate * sublayer_output)
- exercise: AddNorm
  kind: subtle
  note: "Passes dropout to the norm too, where it becomes eps."
  code: |
    class AddNorm(nn.Module):
        def __init__(self, d_model, dropout=0.0):
            super().__init__()
            self.p = dropout
            self.norm = LayerNorm(d_model, dropout)

        def forward(self, x, sublayer_output):
            return self.norm(torch.add(x, F.dropout(sublayer_output, self.p, self.training)))
- exercise: DecoderLayer
  kind: right
  note: "Takes the lower triangle of the expanded padding mask."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            b, n, _ = x.shape
            if target_mask is None:
                target_mask = x.new_ones(b, 1, n, dtype=torch.bool)
            allowed = target_mask.expand(b, n, n).tril()
            h = self.add_norm1(x, self.self_attention(x, x, allowed)[0])
            read, weights = self.cross_attention(h, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm3(h, self.feed_forward(h)), weights
- exercise: DecoderLayer
  kind: right
  note: "Keeps a triangle and regrows it when needed."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            self._triangle = None
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            n = x.size(1)
            if self._triangle is None or len(self._triangle) < n or self._triangle.device != x.device:
                self._triangle = causal_mask(n, x.device)
            allowed = self._triangle[:n, :n]
            if target_mask is not None:
                allowed = allowed & target_mask
            h = self.add_norm1(x, self.self_attention(x, x, allowed)[0])
            read, weights = self.cross_attention(h, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm3(h, self.feed_forward(h)), weights
- exercise: DecoderLayer
  kind: right
  note: "Runs self-attention one query at a time on its prefix."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            rows = []
            for t in range(1, x.shape[1] + 1):
                keep = None if target_mask is None else target_mask[:, :, :t]
                rows.append(self.self_attention(x[:, t - 1 : t], x[:, :t], keep)[0])
            h = self.add_norm1(x, torch.cat(rows, 1))
            read, weights = self.cross_attention(h, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm3(h, self.feed_forward(h)), weights
- exercise: DecoderLayer
  kind: ordinary
  note: "Cross-attention asks with the layer's input."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            b, n, _ = x.shape
            if target_mask is None:
                target_mask = x.new_ones(b, 1, n, dtype=torch.bool)
            allowed = target_mask.expand(b, n, n).tril()
            h = self.add_norm1(x, self.self_attention(x, x, allowed)[0])
            read, weights = self.cross_attention(x, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm3(h, self.feed_forward(h)), weights
- exercise: DecoderLayer
  kind: ordinary
  note: "Uses add_norm2 twice."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            rows = []
            for t in range(1, x.shape[1] + 1):
                keep = None if target_mask is None else target_mask[:, :, :t]
                rows.append(self.self_attention(x[:, t - 1 : t], x[:, :t], keep)[0])
            h = self.add_norm1(x, torch.cat(rows, 1))
            read, weights = self.cross_attention(h, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm2(h, self.feed_forward(h)), weights
- exercise: DecoderLayer
  kind: ordinary
  note: "Combines the masks with or."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            self._triangle = None
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            n = x.size(1)
            if self._triangle is None or len(self._triangle) < n or self._triangle.device != x.device:
                self._triangle = causal_mask(n, x.device)
            allowed = self._triangle[:n, :n]
            if target_mask is not None:
                allowed = allowed | target_mask
            h = self.add_norm1(x, self.self_attention(x, x, allowed)[0])
            read, weights = self.cross_attention(h, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm3(h, self.feed_forward(h)), weights
- exercise: DecoderLayer
  kind: subtle
  note: "Also hides the pads' own rows."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            b, n, _ = x.shape
            if target_mask is None:
                target_mask = x.new_ones(b, 1, n, dtype=torch.bool)
            allowed = (target_mask & target_mask.mT).tril()
            h = self.add_norm1(x, self.self_attention(x, x, allowed)[0])
            read, weights = self.cross_attention(h, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm3(h, self.feed_forward(h)), weights
- exercise: DecoderLayer
  kind: subtle
  note: "Never regrows the triangle, so a later, longer target fails."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            self._triangle = None
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            n = x.size(1)
            if self._triangle is None or self._triangle.device != x.device:
                self._triangle = causal_mask(n, x.device)
            allowed = self._triangle[:n, :n]
            if target_mask is not None:
                allowed = allowed & target_mask
            h = self.add_norm1(x, self.self_attention(x, x, allowed)[0])
            read, weights = self.cross_attention(h, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm3(h, self.feed_forward(h)), weights
- exercise: DecoderLayer
  kind: subtle
  note: "Lets a pad attend to itself, to avoid empty rows."
  code: |
    class DecoderLayer(nn.Module):
        def __init__(self, d_model, n_heads, d_ff, dropout=0.0):
            super().__init__()
            self.self_attention = MultiHeadAttention(d_model, n_heads)
            self.cross_attention = MultiHeadAttention(d_model, n_heads)
            self.feed_forward = FeedForward(d_model, d_ff)
            for i in (1, 2, 3):
                setattr(self, f"add_norm{i}", AddNorm(d_model, dropout))

        def forward(self, x, memory, target_mask=None, memory_mask=None):
            b, n, _ = x.shape
            if target_mask is None:
                target_mask = x.new_ones(b, 1, n, dtype=torch.bool)
            allowed = target_mask.expand(b, n, n).tril() | torch.eye(n, dtype=torch.bool, device=x.device)
            h = self.add_norm1(x, self.self_attention(x, x, allowed)[0])
            read, weights = self.cross_attention(h, memory, memory_mask)
            h = self.add_norm2(h, read)
            return self.add_norm3(h, self.feed_forward(h)), weights
