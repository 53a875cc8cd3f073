# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: CrossAttention
  kind: right
  note: "Registers the layers in a loop."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            for name, width in dict(w_v=d_v, w_k=d_k, w_q=d_k).items():
                self.add_module(name, nn.Linear(d_model, width, bias=False))

        def forward(self, decoder_state, encoder_output, mask=None):
            return masked_attention(
                q=self.w_q(decoder_state), k=self.w_k(encoder_output), v=self.w_v(encoder_output), mask=mask
            )
- exercise: CrossAttention
  kind: right
  note: "Projects keys and values in one product."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            self.sizes = [d_k, d_v]
            self.w_q = nn.Linear(d_model, d_k, False)
            self.w_k = nn.Linear(d_model, d_k, False)
            self.w_v = nn.Linear(d_model, d_v, False)

        def forward(self, decoder_state, encoder_output, mask=None):
            both = F.linear(encoder_output, torch.cat([self.w_k.weight, self.w_v.weight]))
            k, v = both.split(self.sizes, dim=-1)
            return masked_attention(self.w_q(decoder_state), k, v, mask)
- exercise: CrossAttention
  kind: right
  note: "Mixes the raw source and applies w_v afterwards."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            self.w_q, self.w_k, self.w_v = (nn.Linear(d_model, d, bias=False) for d in (d_k, d_k, d_v))

        def forward(self, decoder_state, encoder_output, mask=None):
            q, k = self.w_q(decoder_state), self.w_k(encoder_output)
            mixed, weights = masked_attention(q, k, encoder_output, mask)
            return self.w_v(mixed), weights
- exercise: CrossAttention
  kind: ordinary
  note: "The layers have biases."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            for name, width in dict(w_v=d_v, w_k=d_k, w_q=d_k).items():
                self.add_module(name, nn.Linear(d_model, width))

        def forward(self, decoder_state, encoder_output, mask=None):
            return masked_attention(
                q=self.w_q(decoder_state), k=self.w_k(encoder_output), v=self.w_v(encoder_output), mask=mask
            )
- exercise: CrossAttention
  kind: ordinary
  note: "Makes the keys with w_q."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            self.w_q, self.w_k, self.w_v = (nn.Linear(d_model, d, bias=False) for d in (d_k, d_k, d_v))

        def forward(self, decoder_state, encoder_output, mask=None):
            q, k = self.w_q(decoder_state), self.w_q(encoder_output)
            mixed, weights = masked_attention(q, k, encoder_output, mask)
            return self.w_v(mixed), weights
- exercise: CrossAttention
  kind: ordinary
  note: "Scales the queries although masked_attention does."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            self.sizes = [d_k, d_v]
            self.w_q = nn.Linear(d_model, d_k, False)
            self.w_k = nn.Linear(d_model, d_k, False)
            self.w_v = nn.Linear(d_model, d_v, False)

        def forward(self, decoder_state, encoder_output, mask=None):
            both = F.linear(encoder_output, torch.cat([self.w_k.weight, self.w_v.weight]))
            k, v = both.split(self.sizes, dim=-1)
            return masked_attention(self.w_q(decoder_state) / math.sqrt(self.sizes[0]), k, v, mask)
- exercise: CrossAttention
  kind: subtle
  note: "Cuts keys and values in half, which needs d_k == d_v."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            self.sizes = [d_k, d_v]
            self.w_q = nn.Linear(d_model, d_k, False)
            self.w_k = nn.Linear(d_model, d_k, False)
            self.w_v = nn.Linear(d_model, d_v, False)

        def forward(self, decoder_state, encoder_output, mask=None):
            both = F.linear(encoder_output, torch.cat([self.w_k.weight, self.w_v.weight]))
            k, v = both.chunk(2, dim=-1)
            return masked_attention(self.w_q(decoder_state), k, v, mask)
- exercise: CrossAttention
  kind: subtle
  note: "Remembers a mask and reuses it when the next call passes None."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            self.mask = None
            self.w_q, self.w_k, self.w_v = (nn.Linear(d_model, d, bias=False) for d in (d_k, d_k, d_v))

        def forward(self, decoder_state, encoder_output, mask=None):
            if mask is not None:
                self.mask = mask
            q, k = self.w_q(decoder_state), self.w_k(encoder_output)
            mixed, weights = masked_attention(q, k, encoder_output, self.mask)
            return self.w_v(mixed), weights
- exercise: CrossAttention
  kind: subtle
  note: "Reads .weight.data, so w_k and w_v never learn."
  code: |
    class CrossAttention(nn.Module):
        def __init__(self, d_model, d_k, d_v):
            super().__init__()
            self.sizes = [d_k, d_v]
            self.w_q = nn.Linear(d_model, d_k, False)
            self.w_k = nn.Linear(d_model, d_k, False)
            self.w_v = nn.Linear(d_model, d_v, False)

        def forward(self, decoder_state, encoder_output, mask=None):
            both = F.linear(encoder_output, torch.cat([self.w_k.weight.data, self.w_v.weight.data]))
            k, v = both.split(self.sizes, dim=-1)
            return masked_attention(self.w_q(decoder_state), k, v, mask)
- exercise: split_heads
  kind: right
  note: "Stacks the chunks."
  code: |
    def split_heads(x, n_heads):
        return torch.stack(x.chunk(n_heads, dim=-1), dim=1)
- exercise: split_heads
  kind: right
  note: "Unfolds the features into windows."
  code: |
    def split_heads(x, n_heads):
        d = x.size(2) // n_heads
        return x.unfold(2, d, d).movedim(2, 1)
- exercise: split_heads
  kind: right
  note: "Copies each run into a buffer."
  code: |
    def split_heads(x, n_heads):
        b, n, width = x.shape
        d = width // n_heads
        out = x.new_empty(b, n_heads, n, d)
        for h in range(n_heads):
            out[:, h] = x[:, :, h * d : (h + 1) * d]
        return out
- exercise: split_heads
  kind: ordinary
  note: "Deals features to heads in turn."
  code: |
    def split_heads(x, n_heads):
        b, n, width = x.shape
        d = width // n_heads
        out = x.new_empty(b, n_heads, n, d)
        for h in range(n_heads):
            out[:, h] = x[:, :, h::n_heads]
        return out
- exercise: split_heads
  kind: ordinary
  note: "Stacks the heads on axis 2."
  code: |
    def split_heads(x, n_heads):
        return torch.stack(x.chunk(n_heads, dim=-1), dim=2)
- exercise: split_heads
  kind: ordinary
  note: "Head h starts at feature h."
  code: |
    def split_heads(x, n_heads):
        b, n, width = x.shape
        d = width // n_heads
        out = x.new_empty(b, n_heads, n, d)
        for h in range(n_heads):
            out[:, h] = x[:, :, h : h + d]
        return out
- exercise: split_heads
  kind: subtle
  note: "split takes a size, so this is right only when n_heads == d_head."
  code: |
    def split_heads(x, n_heads):
        return torch.stack(x.split(n_heads, dim=-1), dim=1)
- exercise: split_heads
  kind: subtle
  note: "Hard-codes contiguous strides."
  code: |
    def split_heads(x, n_heads):
        b, n, width = x.shape
        d = width // n_heads
        return x.as_strided((b, n_heads, n, d), (n * width, d, width, 1))
- exercise: split_heads
  kind: subtle
  note: "The buffer is always float32."
  code: |
    def split_heads(x, n_heads):
        b, n, width = x.shape
        d = width // n_heads
        out = torch.empty(b, n_heads, n, d, device=x.device)
        for h in range(n_heads):
            out[:, h] = x[:, :, h * d : (h + 1) * d]
        return out
- exercise: merge_heads
  kind: right
  note: "Concatenates the unbound heads."
  code: |
    def merge_heads(x):
        return torch.cat(x.unbind(1), dim=-1)
- exercise: merge_heads
  kind: right
  note: "Flattens heads and features with the words last."
  code: |
    def merge_heads(x):
        return x.mT.flatten(1, 2).mT
- exercise: merge_heads
  kind: right
  note: "Looks up each output feature by head and offset."
  code: |
    def merge_heads(x):
        _, h, _, d = x.shape
        j = torch.arange(h * d, device=x.device)
        return x.transpose(1, 2)[:, :, j // d, j % d]
- exercise: merge_heads
  kind: ordinary
  note: "Interleaves the heads' features."
  code: |
    def merge_heads(x):
        return torch.stack(x.unbind(1), dim=-1).flatten(2)
- exercise: merge_heads
  kind: ordinary
  note: "Leaves the words on the last axis."
  code: |
    def merge_heads(x):
        return x.mT.flatten(1, 2)
- exercise: merge_heads
  kind: ordinary
  note: "Puts each new head in front."
  code: |
    def merge_heads(x):
        out = x[:, 0]
        for h in range(1, x.shape[1]):
            out = torch.cat([x[:, h], out], dim=2)
        return out
- exercise: merge_heads
  kind: subtle
  note: "A bare squeeze drops a batch or length of 1."
  code: |
    def merge_heads(x):
        return torch.cat(x.split(1, dim=1), dim=-1).squeeze()
- exercise: merge_heads
  kind: subtle
  note: "Divides the feature index by n_heads, right only when it equals d_head."
  code: |
    def merge_heads(x):
        _, h, _, d = x.shape
        j = torch.arange(h * d, device=x.device)
        return x.transpose(1, 2)[:, :, j // h, j % h]
- exercise: merge_heads
  kind: subtle
  note: "clone keeps the strides, so view fails unless x came straight from a split."
  code: |
    def merge_heads(x):
        b, h, n, d = x.shape
        return x.transpose(1, 2).clone().view(b, n, h * d)
- exercise: MultiHeadAttention
  kind: right
  note: "Attends one head at a time, so the mask needs no new axis."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model) for _ in range(4)]

        def forward(self, x, memory, mask=None):
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            results = [masked_attention(q[:, i], k[:, i], v[:, i], mask) for i in range(self.h)]
            heads, weights = (torch.stack(part, 1) for part in zip(*results))
            return self.w_o(merge_heads(heads)), weights
- exercise: MultiHeadAttention
  kind: right
  note: "Puts the head axis before the batch, so the mask broadcasts as it is."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model) for _ in range(4)]

        def forward(self, x, memory, mask=None):
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            heads, weights = masked_attention(*(t.transpose(0, 1) for t in (q, k, v)), mask)
            return self.w_o(merge_heads(heads.transpose(0, 1))), weights.transpose(0, 1)
- exercise: MultiHeadAttention
  kind: right
  note: "Folds the heads into the batch."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model) for _ in range(4)]

        def forward(self, x, memory, mask=None):
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            b, n_q, n_k = len(x), x.shape[1], memory.shape[1]
            if mask is not None:
                mask = mask.expand(b, n_q, n_k).repeat_interleave(self.h, dim=0)
            heads, weights = masked_attention(q.flatten(0, 1), k.flatten(0, 1), v.flatten(0, 1), mask)
            return self.w_o(merge_heads(heads.unflatten(0, (b, self.h)))), weights.unflatten(0, (b, self.h))
- exercise: MultiHeadAttention
  kind: ordinary
  note: "List multiplication shares one layer."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model)] * 4

        def forward(self, x, memory, mask=None):
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            results = [masked_attention(q[:, i], k[:, i], v[:, i], mask) for i in range(self.h)]
            heads, weights = (torch.stack(part, 1) for part in zip(*results))
            return self.w_o(merge_heads(heads)), weights
- exercise: MultiHeadAttention
  kind: ordinary
  note: "Does not move the weights' head axis back."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model) for _ in range(4)]

        def forward(self, x, memory, mask=None):
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            heads, weights = masked_attention(*(t.transpose(0, 1) for t in (q, k, v)), mask)
            return self.w_o(merge_heads(heads.transpose(0, 1))), weights
- exercise: MultiHeadAttention
  kind: ordinary
  note: "Every head reads head 0's values."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model) for _ in range(4)]

        def forward(self, x, memory, mask=None):
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            results = [masked_attention(q[:, i], k[:, i], v[:, 0], mask) for i in range(self.h)]
            heads, weights = (torch.stack(part, 1) for part in zip(*results))
            return self.w_o(merge_heads(heads)), weights
- exercise: MultiHeadAttention
  kind: subtle
  note: "Tiles the mask, so sentences get each other's masks."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model) for _ in range(4)]

        def forward(self, x, memory, mask=None):
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            b, n_q, n_k = len(x), x.shape[1], memory.shape[1]
            if mask is not None:
                mask = mask.expand(b, n_q, n_k).repeat(self.h, 1, 1)
            heads, weights = masked_attention(q.flatten(0, 1), k.flatten(0, 1), v.flatten(0, 1), mask)
            return self.w_o(merge_heads(heads.unflatten(0, (b, self.h)))), weights.unflatten(0, (b, self.h))
- exercise: MultiHeadAttention
  kind: subtle
  note: "Zeroes an empty query's output instead of leaving the bias."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model) for _ in range(4)]

        def forward(self, x, memory, mask=None):
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            results = [masked_attention(q[:, i], k[:, i], v[:, i], mask) for i in range(self.h)]
            heads, weights = (torch.stack(part, 1) for part in zip(*results))
            out = self.w_o(merge_heads(heads))
            if mask is not None:
                out = out * mask.any(-1, keepdim=True)
            return out, weights
- exercise: MultiHeadAttention
  kind: subtle
  note: "Takes equal shapes to mean self-attention, and ignores memory."
  code: |
    class MultiHeadAttention(nn.Module):
        def __init__(self, d_model, n_heads):
            super().__init__()
            self.h = n_heads
            self.w_q, self.w_k, self.w_v, self.w_o = [nn.Linear(d_model, d_model) for _ in range(4)]

        def forward(self, x, memory, mask=None):
            if x.shape == memory.shape:  # self-attention
                memory = x
            q = split_heads(self.w_q(x), self.h)
            k = split_heads(self.w_k(memory), self.h)
            v = split_heads(self.w_v(memory), self.h)
            heads, weights = masked_attention(*(t.transpose(0, 1) for t in (q, k, v)), mask)
            return self.w_o(merge_heads(heads.transpose(0, 1))), weights.transpose(0, 1)
