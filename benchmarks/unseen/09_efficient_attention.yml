# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: online_softmax
  kind: right
  note: "Treats the past as one more score with a multiplicity."
  code: |
    def online_softmax(running_max, running_sum, scores):
        everything = torch.cat([running_max[..., None], scores], -1)
        counts = torch.cat([running_sum[..., None], torch.ones_like(scores)], -1)
        top = everything.amax(-1)
        return top, (counts * (everything - top[..., None]).exp()).sum(-1)
- exercise: online_softmax
  kind: right
  note: "Summarises the tile alone and merges the two summaries."
  code: |
    def online_softmax(running_max, running_sum, scores):
        tile_max = scores.max(-1).values
        shift = torch.where(tile_max.isfinite(), tile_max, 0.0)
        tile_sum = torch.exp(scores - shift.unsqueeze(-1)).sum(-1)
        top = torch.maximum(running_max, tile_max)
        return top, running_sum * torch.exp(running_max - top) + tile_sum * torch.exp(tile_max - top)
- exercise: online_softmax
  kind: ordinary
  note: "The old sum is not corrected."
  code: |
    def online_softmax(running_max, running_sum, scores):
        tile_max = scores.max(-1).values
        shift = torch.where(tile_max.isfinite(), tile_max, 0.0)
        tile_sum = torch.exp(scores - shift.unsqueeze(-1)).sum(-1)
        top = torch.maximum(running_max, tile_max)
        return top, running_sum + tile_sum * torch.exp(tile_max - top)
- exercise: online_softmax
  kind: ordinary
  note: "The maximum forgets the earlier tiles."
  code: |
    def online_softmax(running_max, running_sum, scores):
        everything = torch.cat([running_max[..., None], scores], -1)
        counts = torch.cat([running_sum[..., None], torch.ones_like(scores)], -1)
        top = scores.amax(-1)
        return top, (counts * (everything - top[..., None]).exp()).sum(-1)
- exercise: online_softmax
  kind: subtle
  note: "A fully masked tile gives NaN."
  code: |
    def online_softmax(running_max, running_sum, scores):
        tile_max = scores.max(-1).values
        shift = tile_max
        tile_sum = torch.exp(scores - shift.unsqueeze(-1)).sum(-1)
        top = torch.maximum(running_max, tile_max)
        return top, running_sum * torch.exp(running_max - top) + tile_sum * torch.exp(tile_max - top)
- exercise: online_softmax
  kind: subtle
  note: "Replaces the initial -inf by 0, wrong when all scores are negative."
  code: |
    def online_softmax(running_max, running_sum, scores):
        everything = torch.cat([running_max.nan_to_num(neginf=0.0)[..., None], scores], -1)
        counts = torch.cat([running_sum[..., None], torch.ones_like(scores)], -1)
        top = everything.amax(-1)
        return top, (counts * (everything - top[..., None]).exp()).sum(-1)
- exercise: tiled_attention
  kind: right
  note: "Finds the maxima and sums first, and mixes in a second pass."
  code: |
    @torch.no_grad()
    def tiled_attention(q, k, v, tile_size=64, causal=False):
        def tiles(i, block):
            for j in range(0, i + 1 if causal else k.shape[-2], tile_size):
                s = block @ k[..., j : j + tile_size, :].mT / math.sqrt(q.shape[-1])
                if causal and j == i:
                    s.masked_fill_(~causal_mask(s.shape[-1], q.device), -math.inf)
                yield s, v[..., j : j + tile_size, :]

        out = q.new_zeros(*q.shape[:-1], v.shape[-1])
        for i in range(0, q.shape[-2], tile_size):
            block = q[..., i : i + tile_size, :]
            m, total = q.new_full(block.shape[:-1], -math.inf), q.new_zeros(block.shape[:-1])
            for s, _ in tiles(i, block):
                m, total = online_softmax(m, total, s)
            for s, values in tiles(i, block):
                out[..., i : i + tile_size, :] += ((s - m[..., None]).exp() / total[..., None]) @ values
        return out
- exercise: tiled_attention
  kind: right
  note: "Loops over key tiles outermost, as the first FlashAttention does."
  code: |
    def tiled_attention(q, k, v, tile_size=64, causal=False):
        q, k, v = q.detach(), k.detach(), v.detach()
        n_q, n_k = q.shape[-2], k.shape[-2]
        out = q.new_zeros(q.shape[:-1] + v.shape[-1:])
        m = q.new_full((*q.shape[:-1], 1), -math.inf)
        total = torch.zeros_like(m)
        for j in range(0, n_k, tile_size):
            cols = slice(j, j + tile_size)
            for i in range(j if causal else 0, n_q, tile_size):
                rows = (..., slice(i, i + tile_size), slice(None))
                s = q[rows] @ k[..., cols, :].mT * q.shape[-1] ** -0.5
                if causal and i == j:
                    s = s + torch.full_like(s, -math.inf).triu(1)
                top = torch.maximum(m[rows], s.amax(-1, keepdim=True))
                fade, e = (m[rows] - top).exp(), (s - top).exp()
                out[rows] = out[rows] * fade + e @ v[..., cols, :]
                total[rows] = total[rows] * fade + e.sum(-1, keepdim=True)
                m[rows] = top
        return out / total
- exercise: tiled_attention
  kind: ordinary
  note: "The running output is not corrected."
  code: |
    def tiled_attention(q, k, v, tile_size=64, causal=False):
        q, k, v = q.detach(), k.detach(), v.detach()
        n_q, n_k = q.shape[-2], k.shape[-2]
        out = q.new_zeros(q.shape[:-1] + v.shape[-1:])
        m = q.new_full((*q.shape[:-1], 1), -math.inf)
        total = torch.zeros_like(m)
        for j in range(0, n_k, tile_size):
            cols = slice(j, j + tile_size)
            for i in range(j if causal else 0, n_q, tile_size):
                rows = (..., slice(i, i + tile_size), slice(None))
                s = q[rows] @ k[..., cols, :].mT * q.shape[-1] ** -0.5
                if causal and i == j:
                    s = s + torch.full_like(s, -math.inf).triu(1)
                top = torch.maximum(m[rows], s.amax(-1, keepdim=True))
                fade, e = (m[rows] - top).exp(), (s - top).exp()
                out[rows] = out[rows] + e @ v[..., cols, :]
                total[rows] = total[rows] * fade + e.sum(-1, keepdim=True)
                m[rows] = top
        return out / total
- exercise: tiled_attention
  kind: ordinary
  note: "Masks every tile with the triangle."
  code: |
    def tiled_attention(q, k, v, tile_size=64, causal=False):
        q, k, v = q.detach(), k.detach(), v.detach()
        n_q, n_k = q.shape[-2], k.shape[-2]
        out = q.new_zeros(q.shape[:-1] + v.shape[-1:])
        m = q.new_full((*q.shape[:-1], 1), -math.inf)
        total = torch.zeros_like(m)
        for j in range(0, n_k, tile_size):
            cols = slice(j, j + tile_size)
            for i in range(j if causal else 0, n_q, tile_size):
                rows = (..., slice(i, i + tile_size), slice(None))
                s = q[rows] @ k[..., cols, :].mT * q.shape[-1] ** -0.5
                if causal:
                    s = s + torch.full_like(s, -math.inf).triu(1)
                top = torch.maximum(m[rows], s.amax(-1, keepdim=True))
                fade, e = (m[rows] - top).exp(), (s - top).exp()
                out[rows] = out[rows] * fade + e @ v[..., cols, :]
                total[rows] = total[rows] * fade + e.sum(-1, keepdim=True)
                m[rows] = top
        return out / total
- exercise: tiled_attention
  kind: subtle
  note: "Keeps a whole row of tiles for the second pass."
  code: |
    @torch.no_grad()
    def tiled_attention(q, k, v, tile_size=64, causal=False):
        def tiles(i, block):
            for j in range(0, i + 1 if causal else k.shape[-2], tile_size):
                s = block @ k[..., j : j + tile_size, :].mT / math.sqrt(q.shape[-1])
                if causal and j == i:
                    s.masked_fill_(~causal_mask(s.shape[-1], q.device), -math.inf)
                yield s, v[..., j : j + tile_size, :]

        out = q.new_zeros(*q.shape[:-1], v.shape[-1])
        for i in range(0, q.shape[-2], tile_size):
            block = q[..., i : i + tile_size, :]
            m, total = q.new_full(block.shape[:-1], -math.inf), q.new_zeros(block.shape[:-1])
            kept = list(tiles(i, block))
            for s, _ in kept:
                m, total = online_softmax(m, total, s)
            for s, values in kept:
                out[..., i : i + tile_size, :] += ((s - m[..., None]).exp() / total[..., None]) @ values
        return out
- exercise: tiled_attention
  kind: subtle
  note: "The running maximum starts at 0, so very negative rows give NaN."
  code: |
    def tiled_attention(q, k, v, tile_size=64, causal=False):
        q, k, v = q.detach(), k.detach(), v.detach()
        n_q, n_k = q.shape[-2], k.shape[-2]
        out = q.new_zeros(q.shape[:-1] + v.shape[-1:])
        m = q.new_full((*q.shape[:-1], 1), 0.0)
        total = torch.zeros_like(m)
        for j in range(0, n_k, tile_size):
            cols = slice(j, j + tile_size)
            for i in range(j if causal else 0, n_q, tile_size):
                rows = (..., slice(i, i + tile_size), slice(None))
                s = q[rows] @ k[..., cols, :].mT * q.shape[-1] ** -0.5
                if causal and i == j:
                    s = s + torch.full_like(s, -math.inf).triu(1)
                top = torch.maximum(m[rows], s.amax(-1, keepdim=True))
                fade, e = (m[rows] - top).exp(), (s - top).exp()
                out[rows] = out[rows] * fade + e @ v[..., cols, :]
                total[rows] = total[rows] * fade + e.sum(-1, keepdim=True)
                m[rows] = top
        return out / total
- exercise: attention_backward
  kind: right
  note: "Takes the row term from grad_output and the output."
  code: |
    def attention_backward(grad_output, q, k, v, causal=False):
        out, p = masked_attention(q, k, v, causal_mask(q.shape[-2], q.device) if causal else None)
        delta = (grad_output * out).sum(-1, keepdim=True)
        ds = p * (grad_output @ v.mT - delta) / math.sqrt(q.shape[-1])
        return ds @ k, ds.mT @ q, p.mT @ grad_output
- exercise: attention_backward
  kind: right
  note: "Handles one query at a time on the keys that it sees."
  code: |
    @torch.no_grad()
    def attention_backward(grad_output, q, k, v, causal=False):
        dq, dk, dv = map(torch.zeros_like, (q, k, v))
        c = k.shape[-1] ** -0.5
        for i in range(q.shape[-2]):
            n = i + 1 if causal else k.shape[-2]
            qi, g = q[..., i : i + 1, :], grad_output[..., i : i + 1, :]
            p = torch.softmax(c * (qi @ k[..., :n, :].mT), -1)
            dp = g @ v[..., :n, :].mT
            ds = c * p * (dp - (p * dp).sum(-1, keepdim=True))
            dq[..., i : i + 1, :] = ds @ k[..., :n, :]
            dk[..., :n, :] += ds.mT @ qi
            dv[..., :n, :] += p.mT @ g
        return dq, dk, dv
- exercise: attention_backward
  kind: ordinary
  note: "The backward pass leaves out the scale."
  code: |
    def attention_backward(grad_output, q, k, v, causal=False):
        out, p = masked_attention(q, k, v, causal_mask(q.shape[-2], q.device) if causal else None)
        delta = (grad_output * out).sum(-1, keepdim=True)
        ds = p * (grad_output @ v.mT - delta)
        return ds @ k, ds.mT @ q, p.mT @ grad_output
- exercise: attention_backward
  kind: ordinary
  note: "Keeps only the last query's share of grad_k."
  code: |
    @torch.no_grad()
    def attention_backward(grad_output, q, k, v, causal=False):
        dq, dk, dv = map(torch.zeros_like, (q, k, v))
        c = k.shape[-1] ** -0.5
        for i in range(q.shape[-2]):
            n = i + 1 if causal else k.shape[-2]
            qi, g = q[..., i : i + 1, :], grad_output[..., i : i + 1, :]
            p = torch.softmax(c * (qi @ k[..., :n, :].mT), -1)
            dp = g @ v[..., :n, :].mT
            ds = c * p * (dp - (p * dp).sum(-1, keepdim=True))
            dq[..., i : i + 1, :] = ds @ k[..., :n, :]
            dk[..., :n, :] = ds.mT @ qi
            dv[..., :n, :] += p.mT @ g
        return dq, dk, dv
- exercise: attention_backward
  kind: subtle
  note: "Without the mask, it reads only the first n_q keys."
  code: |
    @torch.no_grad()
    def attention_backward(grad_output, q, k, v, causal=False):
        dq, dk, dv = map(torch.zeros_like, (q, k, v))
        c = k.shape[-1] ** -0.5
        for i in range(q.shape[-2]):
            n = i + 1 if causal else q.shape[-2]
            qi, g = q[..., i : i + 1, :], grad_output[..., i : i + 1, :]
            p = torch.softmax(c * (qi @ k[..., :n, :].mT), -1)
            dp = g @ v[..., :n, :].mT
            ds = c * p * (dp - (p * dp).sum(-1, keepdim=True))
            dq[..., i : i + 1, :] = ds @ k[..., :n, :]
            dk[..., :n, :] += ds.mT @ qi
            dv[..., :n, :] += p.mT @ g
        return dq, dk, dv
- exercise: attention_backward
  kind: subtle
  note: "Multiplies the caller's grad_output in place at the end."
  code: |
    def attention_backward(grad_output, q, k, v, causal=False):
        out, p = masked_attention(q, k, v, causal_mask(q.shape[-2], q.device) if causal else None)
        dp, dv = grad_output @ v.mT, p.mT @ grad_output
        delta = grad_output.mul_(out).sum(-1, keepdim=True)
        ds = p * (dp - delta) / math.sqrt(q.shape[-1])
        return ds @ k, ds.mT @ q, dv
- exercise: apply_rotary
  kind: right
  note: "Multiplies complex numbers, with float64 angles."
  code: |
    def apply_rotary(x, positions, base=10000.0):
        d = x.shape[-1]
        if d % 2:
            raise ValueError("d must be even")
        speeds = torch.tensor([base ** (-i / d) for i in range(0, d, 2)], dtype=torch.float64, device=x.device)
        angle = positions.to(speeds)[:, None] * speeds
        z = torch.complex(x[..., 0::2].double(), x[..., 1::2].double()) * torch.exp(1j * angle)
        return torch.view_as_real(z).flatten(-2).to(x.dtype)
- exercise: apply_rotary
  kind: right
  note: "Builds a 2 by 2 rotation for each position and pair."
  code: |
    def apply_rotary(x, positions, base=10000.0):
        half, odd = divmod(x.size(-1), 2)
        if odd:
            raise ValueError("odd number of features")
        i = torch.arange(half, dtype=torch.float64, device=x.device)
        theta = torch.outer(positions.to(i), base ** (-i / half))
        cos, sin = theta.cos().to(x.dtype), theta.sin().to(x.dtype)
        turn = torch.stack([cos, -sin, sin, cos], -1).unflatten(-1, (2, 2))
        return torch.einsum("npab,...npb->...npa", turn, x.unflatten(-1, (half, 2))).reshape(x.shape)
- exercise: apply_rotary
  kind: ordinary
  note: "Turns the wrong way."
  code: |
    def apply_rotary(x, positions, base=10000.0):
        half, odd = divmod(x.size(-1), 2)
        if odd:
            raise ValueError("odd number of features")
        i = torch.arange(half, dtype=torch.float64, device=x.device)
        theta = torch.outer(positions.to(i), base ** (-i / half))
        cos, sin = theta.cos().to(x.dtype), theta.sin().to(x.dtype)
        turn = torch.stack([cos, -sin, sin, cos], -1).unflatten(-1, (2, 2))
        return torch.einsum("npba,...npb->...npa", turn, x.unflatten(-1, (half, 2))).reshape(x.shape)
- exercise: apply_rotary
  kind: ordinary
  note: "Returns all the first features, then all the second."
  code: |
    def apply_rotary(x, positions, base=10000.0):
        d = x.shape[-1]
        if d % 2:
            raise ValueError("d must be even")
        speeds = torch.tensor([base ** (-i / d) for i in range(0, d, 2)], dtype=torch.float64, device=x.device)
        angle = positions.to(speeds)[:, None] * speeds
        z = torch.complex(x[..., 0::2].double(), x[..., 1::2].double()) * torch.exp(1j * angle)
        return torch.cat([z.real, z.imag], -1).to(x.dtype)
- exercise: apply_rotary
  kind: subtle
  note: "Assumes that positions run on from the first."
  code: |
    def apply_rotary(x, positions, base=10000.0):
        half, odd = divmod(x.size(-1), 2)
        if odd:
            raise ValueError("odd number of features")
        i = torch.arange(half, dtype=torch.float64, device=x.device)
        theta = torch.outer(positions[0] + torch.arange(len(positions)).to(i), base ** (-i / half))
        cos, sin = theta.cos().to(x.dtype), theta.sin().to(x.dtype)
        turn = torch.stack([cos, -sin, sin, cos], -1).unflatten(-1, (2, 2))
        return torch.einsum("npab,...npb->...npa", turn, x.unflatten(-1, (half, 2))).reshape(x.shape)
- exercise: apply_rotary
  kind: subtle
  note: "Caches the speeds by width alone, so a later base is ignored."
  code: |
    _SPEEDS = {}

    def apply_rotary(x, positions, base=10000.0):
        d = x.shape[-1]
        if d % 2:
            raise ValueError("d must be even")
        speeds = torch.tensor(_SPEEDS.setdefault(d, [base ** (-i / d) for i in range(0, d, 2)]), dtype=torch.float64, device=x.device)
        angle = positions.to(speeds)[:, None] * speeds
        z = torch.complex(x[..., 0::2].double(), x[..., 1::2].double()) * torch.exp(1j * angle)
        return torch.view_as_real(z).flatten(-2).to(x.dtype)
- exercise: grouped_query_attention
  kind: right
  note: "Folds each group into the query axis, so nothing of k and v is copied."
  code: |
    def grouped_query_attention(q, k, v, mask=None):
        b, h, n_q, d = q.shape
        kv, n_k = k.shape[1:3]
        if h % kv:
            raise ValueError("n_heads must be a multiple of n_kv_heads")
        if mask is not None:
            mask = mask.expand(b, h, n_q, n_k).reshape(b, kv, -1, n_k)
        out, _ = masked_attention(q.reshape(b, kv, -1, d), k, v, mask)
        return out.reshape(b, h, n_q, -1)
- exercise: grouped_query_attention
  kind: right
  note: "Indexes the key-value head of each query head."
  code: |
    def grouped_query_attention(q, k, v, mask=None):
        group, rest = divmod(q.size(1), k.size(1))
        if rest != 0:
            raise ValueError("heads do not divide")
        owner = [h // group for h in range(q.size(1))]
        return masked_attention(q, k[:, owner], v[:, owner], mask)[0]
- exercise: grouped_query_attention
  kind: ordinary
  note: "Deals the query heads to key-value heads in turn."
  code: |
    def grouped_query_attention(q, k, v, mask=None):
        group, rest = divmod(q.size(1), k.size(1))
        if rest != 0:
            raise ValueError("heads do not divide")
        owner = [h % k.size(1) for h in range(q.size(1))]
        return masked_attention(q, k[:, owner], v[:, owner], mask)[0]
- exercise: grouped_query_attention
  kind: ordinary
  note: "Returns the weights too."
  code: |
    def grouped_query_attention(q, k, v, mask=None):
        group, rest = divmod(q.size(1), k.size(1))
        if rest != 0:
            raise ValueError("heads do not divide")
        owner = [h // group for h in range(q.size(1))]
        return masked_attention(q, k[:, owner], v[:, owner], mask)
- exercise: grouped_query_attention
  kind: subtle
  note: "Every head of a group gets the mask of its first head."
  code: |
    def grouped_query_attention(q, k, v, mask=None):
        b, h, n_q, d = q.shape
        kv, n_k = k.shape[1:3]
        if h % kv:
            raise ValueError("n_heads must be a multiple of n_kv_heads")
        if mask is not None:
            mask = mask.expand(b, h, n_q, n_k)[:, :: h // kv].repeat(1, 1, h // kv, 1)
        out, _ = masked_attention(q.reshape(b, kv, -1, d), k, v, mask)
        return out.reshape(b, h, n_q, -1)
- exercise: grouped_query_attention
  kind: subtle
  note: "Reshapes the output like q, which needs d_v == d_k."
  code: |
    def grouped_query_attention(q, k, v, mask=None):
        b, h, n_q, d = q.shape
        kv, n_k = k.shape[1:3]
        if h % kv:
            raise ValueError("n_heads must be a multiple of n_kv_heads")
        if mask is not None:
            mask = mask.expand(b, h, n_q, n_k).reshape(b, kv, -1, n_k)
        out, _ = masked_attention(q.reshape(b, kv, -1, d), k, v, mask)
        return out.reshape(q.shape)
