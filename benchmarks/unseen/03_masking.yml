# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: causal_mask
  kind: right
  note: "Accumulates an identity down the rows."
  code: |
    def causal_mask(n, device=None):
        return torch.eye(n, device=device).cumsum(0) > 0
- exercise: causal_mask
  kind: right
  note: "Sets the lower triangle by index."
  code: |
    def causal_mask(n, device=None):
        mask = torch.zeros(n, n, dtype=torch.bool, device=device)
        rows, cols = torch.tril_indices(n, n, device=device)
        mask[rows, cols] = True
        return mask
- exercise: causal_mask
  kind: right
  note: "Builds nested lists."
  code: |
    def causal_mask(n, device=None):
        return torch.tensor([[j <= i for j in range(n)] for i in range(n)], device=device)
- exercise: causal_mask
  kind: ordinary
  note: "A position cannot see itself."
  code: |
    def causal_mask(n, device=None):
        return torch.tensor([[j < i for j in range(n)] for i in range(n)], device=device)
- exercise: causal_mask
  kind: ordinary
  note: "Gives the upper triangle."
  code: |
    def causal_mask(n, device=None):
        return torch.eye(n, device=device).cumsum(1) > 0
- exercise: causal_mask
  kind: ordinary
  note: "The mask is uint8."
  code: |
    def causal_mask(n, device=None):
        mask = torch.zeros(n, n, dtype=torch.uint8, device=device)
        rows, cols = torch.tril_indices(n, n, device=device)
        mask[rows, cols] = True
        return mask
- exercise: causal_mask
  kind: subtle
  note: "An lru_cache hands out one tensor, so editing a mask corrupts later ones."
  code: |
    import functools

    @functools.lru_cache(maxsize=None)
    def causal_mask(n, device=None):
        return torch.eye(n, device=device).cumsum(0) > 0
- exercise: causal_mask
  kind: subtle
  note: "Discards the result of .to(device)."
  code: |
    def causal_mask(n, device=None):
        mask = torch.ones(n, n).tril().bool()
        if device is not None:
            mask.to(device)
        return mask
- exercise: causal_mask
  kind: subtle
  note: "Slices a fixed 512 by 512 triangle, which is too small for longer sequences."
  code: |
    MAX_LEN = 512
    _TRIANGLE = torch.ones(MAX_LEN, MAX_LEN, dtype=torch.bool).tril()

    def causal_mask(n, device=None):
        return _TRIANGLE[:n, :n].clone().to(device)
- exercise: padding_mask
  kind: right
  note: "Casts the difference to bool."
  code: |
    def padding_mask(tokens, pad_id):
        return (tokens.long() - pad_id).bool()[:, None]
- exercise: padding_mask
  kind: right
  note: "Fills the pads of an all-True mask."
  code: |
    def padding_mask(tokens, pad_id):
        batch, n = tokens.shape
        mask = tokens.new_ones((batch, 1, n), dtype=torch.bool)
        return mask.masked_fill_(tokens.eq(pad_id).reshape(batch, 1, n), False)
- exercise: padding_mask
  kind: right
  note: "Stacks one row a sentence."
  code: |
    def padding_mask(tokens, pad_id):
        return torch.stack([torch.logical_not(row == pad_id).unsqueeze(0) for row in tokens])
- exercise: padding_mask
  kind: ordinary
  note: "True at the pads."
  code: |
    def padding_mask(tokens, pad_id):
        return torch.stack([(row == pad_id).unsqueeze(0) for row in tokens])
- exercise: padding_mask
  kind: ordinary
  note: "The new axis is last."
  code: |
    def padding_mask(tokens, pad_id):
        return (tokens.long() - pad_id).bool()[..., None]
- exercise: padding_mask
  kind: ordinary
  note: "Concatenates, so the middle axis is missing."
  code: |
    def padding_mask(tokens, pad_id):
        return torch.cat([torch.logical_not(row == pad_id).unsqueeze(0) for row in tokens])
- exercise: padding_mask
  kind: subtle
  note: "Assumes that the padding comes last."
  code: |
    def padding_mask(tokens, pad_id):
        lengths = tokens.ne(pad_id).sum(1)
        return torch.arange(tokens.size(1), device=tokens.device) < lengths[:, None, None]
- exercise: padding_mask
  kind: subtle
  note: "Zeroes the pads and casts, so a real id 0 is blocked too."
  code: |
    def padding_mask(tokens, pad_id):
        return tokens.masked_fill(tokens == pad_id, 0).bool().unsqueeze(1)
- exercise: padding_mask
  kind: subtle
  note: "Subtracts pad_id from the caller's tokens."
  code: |
    def padding_mask(tokens, pad_id):
        tokens -= pad_id
        return tokens.bool().unsqueeze(1)
- exercise: masked_softmax
  kind: right
  note: "Unblocks empty rows, and zeroes them afterwards."
  code: |
    def masked_softmax(scores, mask):
        mask = mask.expand_as(scores)
        usable = mask | ~mask.any(-1, keepdim=True)
        return torch.where(usable, scores, -math.inf).softmax(-1) * mask
- exercise: masked_softmax
  kind: right
  note: "Shifts by the allowed maximum and divides by a clamped total."
  code: |
    def masked_softmax(scores, mask):
        s = scores.to(torch.promote_types(scores.dtype, torch.float32))
        s = s.masked_fill(~mask, -math.inf)
        top = s.detach().amax(-1, keepdim=True)
        top = torch.where(top.isinf(), 0.0, top)
        e = (s - top).exp()
        total = e.sum(-1, keepdim=True)
        return (e / torch.where(total == 0, 1.0, total)).to(scores.dtype)
- exercise: masked_softmax
  kind: right
  note: "Adds a sink key that only empty rows may use."
  code: |
    def masked_softmax(scores, mask):
        mask = torch.broadcast_to(mask, scores.shape)
        allowed = torch.cat([mask, ~mask.any(dim=-1, keepdim=True)], dim=-1)
        wide = F.pad(scores, (0, 1)).masked_fill(~allowed, float("-inf"))
        return F.softmax(wide, dim=-1)[..., :-1]
- exercise: masked_softmax
  kind: ordinary
  note: "The sink key takes weight from every row."
  code: |
    def masked_softmax(scores, mask):
        mask = torch.broadcast_to(mask, scores.shape)
        allowed = torch.cat([mask, torch.ones_like(mask[..., :1])], dim=-1)
        wide = F.pad(scores, (0, 1)).masked_fill(~allowed, float("-inf"))
        return F.softmax(wide, dim=-1)[..., :-1]
- exercise: masked_softmax
  kind: ordinary
  note: "Empty rows keep an ordinary softmax."
  code: |
    def masked_softmax(scores, mask):
        mask = mask.expand_as(scores)
        usable = mask | ~mask.any(-1, keepdim=True)
        return torch.where(usable, scores, -math.inf).softmax(-1)
- exercise: masked_softmax
  kind: ordinary
  note: "Blocks the allowed keys."
  code: |
    def masked_softmax(scores, mask):
        s = scores.to(torch.promote_types(scores.dtype, torch.float32))
        s = s.masked_fill(mask, -math.inf)
        top = s.detach().amax(-1, keepdim=True)
        top = torch.where(top.isinf(), 0.0, top)
        e = (s - top).exp()
        total = e.sum(-1, keepdim=True)
        return (e / torch.where(total == 0, 1.0, total)).to(scores.dtype)
- exercise: masked_softmax
  kind: subtle
  note: "Shifts by a maximum that includes blocked scores."
  code: |
    def masked_softmax(scores, mask):
        s = scores.to(torch.promote_types(scores.dtype, torch.float32))
        s = s.masked_fill(~mask, -math.inf)
        top = scores.detach().amax(-1, keepdim=True)
        top = torch.where(top.isinf(), 0.0, top)
        e = (s - top).exp()
        total = e.sum(-1, keepdim=True)
        return (e / torch.where(total == 0, 1.0, total)).to(scores.dtype)
- exercise: masked_softmax
  kind: subtle
  note: "Adds log(mask) and repairs NaN afterwards, so an empty row's gradient is NaN."
  code: |
    def masked_softmax(scores, mask):
        weights = (scores + mask.to(scores.dtype).log()).softmax(-1)
        return torch.where(weights.isnan(), 0.0, weights)
- exercise: masked_softmax
  kind: subtle
  note: "Fills with the row's minimum minus 10,000, which ties with huge negative scores."
  code: |
    def masked_softmax(scores, mask):
        floor = scores.detach().amin(-1, keepdim=True) - 1e4
        return torch.where(mask, scores, floor).softmax(-1) * mask
- exercise: masked_attention
  kind: right
  note: "Uses einsum, and a one-element mask for None."
  code: |
    def masked_attention(q, k, v, mask=None):
        if mask is None:
            mask = q.new_ones(1, dtype=torch.bool)
        scores = torch.einsum("...id,...jd->...ij", q, k) * q.size(-1) ** -0.5
        weights = masked_softmax(scores, mask)
        return torch.einsum("...ij,...jd->...id", weights, v), weights
- exercise: masked_attention
  kind: right
  note: "Flattens the leading axes for bmm."
  code: |
    def masked_attention(q, k, v, mask=None):
        lead, n_q, n_k = q.shape[:-2], q.shape[-2], k.shape[-2]
        q3, k3, v3 = (t.reshape(-1, *t.shape[-2:]) for t in (q, k, v))
        s = torch.bmm(q3 / math.sqrt(q.shape[-1]), k3.mT)
        allowed = torch.ones_like(s, dtype=torch.bool)
        if mask is not None:
            allowed = mask.expand(*lead, n_q, n_k).reshape(-1, n_q, n_k)
        w = masked_softmax(s, allowed)
        return torch.bmm(w, v3).reshape(*lead, n_q, -1), w.reshape(*lead, n_q, n_k)
- exercise: masked_attention
  kind: right
  note: "Uses broadcast products in place of matmul."
  code: |
    def masked_attention(q, k, v, mask=None):
        s = (q.unsqueeze(-2) * k.unsqueeze(-3)).sum(-1).div(math.sqrt(k.shape[-1]))
        w = s.softmax(-1) if mask is None else masked_softmax(s, mask)
        return (w.unsqueeze(-1) * v.unsqueeze(-3)).sum(-2), w
- exercise: masked_attention
  kind: ordinary
  note: "Mixes the keys instead of the values."
  code: |
    def masked_attention(q, k, v, mask=None):
        if mask is None:
            mask = q.new_ones(1, dtype=torch.bool)
        scores = torch.einsum("...id,...jd->...ij", q, k) * q.size(-1) ** -0.5
        weights = masked_softmax(scores, mask)
        return torch.einsum("...ij,...jd->...id", weights, k), weights
- exercise: masked_attention
  kind: ordinary
  note: "None becomes an all-False mask."
  code: |
    def masked_attention(q, k, v, mask=None):
        lead, n_q, n_k = q.shape[:-2], q.shape[-2], k.shape[-2]
        q3, k3, v3 = (t.reshape(-1, *t.shape[-2:]) for t in (q, k, v))
        s = torch.bmm(q3 / math.sqrt(q.shape[-1]), k3.mT)
        allowed = torch.zeros_like(s, dtype=torch.bool)
        if mask is not None:
            allowed = mask.expand(*lead, n_q, n_k).reshape(-1, n_q, n_k)
        w = masked_softmax(s, allowed)
        return torch.bmm(w, v3).reshape(*lead, n_q, -1), w.reshape(*lead, n_q, n_k)
- exercise: masked_attention
  kind: ordinary
  note: "Masks after the softmax."
  code: |
    def masked_attention(q, k, v, mask=None):
        s = (q.unsqueeze(-2) * k.unsqueeze(-3)).sum(-1).div(math.sqrt(k.shape[-1]))
        w = s.softmax(-1) if mask is None else s.softmax(-1) * mask
        return (w.unsqueeze(-1) * v.unsqueeze(-3)).sum(-2), w
- exercise: masked_attention
  kind: subtle
  note: "With no mask, allows only nonzero scores."
  code: |
    def masked_attention(q, k, v, mask=None):
        lead, n_q, n_k = q.shape[:-2], q.shape[-2], k.shape[-2]
        q3, k3, v3 = (t.reshape(-1, *t.shape[-2:]) for t in (q, k, v))
        s = torch.bmm(q3 / math.sqrt(q.shape[-1]), k3.mT)
        allowed = s.bool()
        if mask is not None:
            allowed = mask.expand(*lead, n_q, n_k).reshape(-1, n_q, n_k)
        w = masked_softmax(s, allowed)
        return torch.bmm(w, v3).reshape(*lead, n_q, -1), w.reshape(*lead, n_q, n_k)
- exercise: masked_attention
  kind: subtle
  note: "The returned weights carry no gradient."
  code: |
    def masked_attention(q, k, v, mask=None):
        s = (q.unsqueeze(-2) * k.unsqueeze(-3)).sum(-1).div(math.sqrt(k.shape[-1]))
        w = s.softmax(-1) if mask is None else masked_softmax(s, mask)
        return (w.unsqueeze(-1) * v.unsqueeze(-3)).sum(-2), w.data
- exercise: masked_attention
  kind: subtle
  note: "Adds missing mask axes after the first instead of in front."
  code: |
    def masked_attention(q, k, v, mask=None):
        if mask is None:
            mask = q.new_ones(1, dtype=torch.bool)
        scores = torch.einsum("...id,...jd->...ij", q, k) * q.size(-1) ** -0.5
        while 3 <= mask.dim() < scores.dim():
            mask = mask.unsqueeze(1)
        weights = masked_softmax(scores, mask)
        return torch.einsum("...ij,...jd->...id", weights, v), weights
