# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: softmax
  kind: right
  note: "Moves the axis to the front, and back."
  code: |
    def softmax(x, axis=-1):
        z = np.moveaxis(x, axis, 0)
        e = np.exp(z - z.max(0))
        return np.moveaxis(e / e.sum(0), 0, axis)
- exercise: softmax
  kind: right
  note: "Applies a one-dimensional softmax along the axis."
  code: |
    def softmax(x, axis=-1):
        def one(row):
            e = np.exp(row - max(row))
            return e / e.sum()
        return np.apply_along_axis(one, axis, x)
- exercise: softmax
  kind: right
  note: "Works in place on its own buffer."
  code: |
    def softmax(x, axis=-1):
        z = x - np.expand_dims(np.amax(x, axis), axis)
        np.exp(z, out=z)
        z /= np.expand_dims(z.sum(axis), axis)
        return z
- exercise: softmax
  kind: ordinary
  note: "Divides by the total of the whole array."
  code: |
    def softmax(x, axis=-1):
        z = np.moveaxis(x, axis, 0)
        e = np.exp(z - z.max(0))
        return np.moveaxis(e / e.sum(), 0, axis)
- exercise: softmax
  kind: ordinary
  note: "Never moves the axis back."
  code: |
    def softmax(x, axis=-1):
        z = np.moveaxis(x, axis, 0)
        e = np.exp(z - z.max(0))
        return e / e.sum(0)
- exercise: softmax
  kind: ordinary
  note: "Divides by the maximum instead of subtracting it."
  code: |
    def softmax(x, axis=-1):
        def one(row):
            e = np.exp(row / max(row))
            return e / e.sum()
        return np.apply_along_axis(one, axis, x)
- exercise: softmax
  kind: subtle
  note: "Shifts by the largest magnitude, so very negative slices give NaN."
  code: |
    def softmax(x, axis=-1):
        z = x - np.expand_dims(np.amax(np.abs(x), axis), axis)
        np.exp(z, out=z)
        z /= np.expand_dims(z.sum(axis), axis)
        return z
- exercise: softmax
  kind: subtle
  note: "Undoes a swapaxes with a moveaxis, which differs for far axes of 3-D input."
  code: |
    def softmax(x, axis=-1):
        z = np.swapaxes(x, axis, 0)
        e = np.exp(z - z.max(0))
        return np.moveaxis(e / e.sum(0), 0, axis)
- exercise: softmax
  kind: subtle
  note: "Shifts by the mean, which overflows on a widely spread slice."
  code: |
    def softmax(x, axis=-1):
        def one(row):
            e = np.exp(row - row.mean())
            return e / e.sum()
        return np.apply_along_axis(one, axis, x)
- exercise: log_softmax
  kind: right
  note: "Shifts, then reduces with logaddexp."
  code: |
    def log_softmax(x, axis=-1):
        z = x - x.max(axis, keepdims=True)
        return z - np.logaddexp.reduce(z, axis=axis, keepdims=True)
- exercise: log_softmax
  kind: right
  note: "Uses the largest probability, which is one over the shifted total."
  code: |
    def log_softmax(x, axis=-1):
        top = softmax(x, axis).max(axis=axis, keepdims=True)
        return (x - x.max(axis=axis, keepdims=True)) + np.log(top)
- exercise: log_softmax
  kind: right
  note: "Sorts, and uses log1p on everything but the maximum."
  code: |
    def log_softmax(x, axis=-1):
        y = np.swapaxes(x, axis, -1)
        ordered = np.sort(y, axis=-1)
        top, rest = ordered[..., -1:], ordered[..., :-1]
        out = (y - top) - np.log1p(np.exp(rest - top).sum(-1, keepdims=True))
        return np.swapaxes(out, axis, -1)
- exercise: log_softmax
  kind: ordinary
  note: "Subtracts the shifted log-sum from the unshifted scores."
  code: |
    def log_softmax(x, axis=-1):
        z = x - x.max(axis, keepdims=True)
        return x - np.logaddexp.reduce(z, axis=axis, keepdims=True)
- exercise: log_softmax
  kind: ordinary
  note: "Takes the base-10 logarithm."
  code: |
    def log_softmax(x, axis=-1):
        top = softmax(x, axis).max(axis=axis, keepdims=True)
        return (x - x.max(axis=axis, keepdims=True)) + np.log10(top)
- exercise: log_softmax
  kind: ordinary
  note: "log1p counts the maximum's own term twice."
  code: |
    def log_softmax(x, axis=-1):
        y = np.swapaxes(x, axis, -1)
        ordered = np.sort(y, axis=-1)
        top, rest = ordered[..., -1:], ordered[..., :-1]
        out = (y - top) - np.log1p(np.exp(y - top).sum(-1, keepdims=True))
        return np.swapaxes(out, axis, -1)
- exercise: log_softmax
  kind: subtle
  note: "Floors the probability, so log-probabilities stop at log(tiny)."
  code: |
    def log_softmax(x, axis=-1):
        return np.log(np.maximum(softmax(x, axis), np.finfo(x.dtype).tiny))
- exercise: log_softmax
  kind: subtle
  note: "The inner softmax always runs on the last axis."
  code: |
    def log_softmax(x, axis=-1):
        top = softmax(x).max(axis=axis, keepdims=True)
        return (x - x.max(axis=axis, keepdims=True)) + np.log(top)
- exercise: log_softmax
  kind: subtle
  note: "The maximum starts at 0, so very negative slices underflow."
  code: |
    def log_softmax(x, axis=-1):
        z = x - np.max(x, axis=axis, keepdims=True, initial=0)
        return z - np.log(np.exp(z).sum(axis=axis, keepdims=True))
- exercise: softmax_backward
  kind: right
  note: "Builds the full Jacobian."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        g, p = np.moveaxis(grad_output, axis, -1), np.moveaxis(probs, axis, -1)
        eye = np.eye(p.shape[-1], dtype=p.dtype)
        jac = p[..., :, None] * (eye - p[..., None, :])
        return np.moveaxis(np.einsum("...i,...ij->...j", g, jac), -1, axis)
- exercise: softmax_backward
  kind: right
  note: "Uses np.vecdot along the axis."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        mean = np.expand_dims(np.vecdot(grad_output, probs, axis=axis), axis)
        return probs * (grad_output - mean)
- exercise: softmax_backward
  kind: right
  note: "Keeps the diagonal and the off-diagonal cases apart."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        gp = grad_output * probs
        others = gp.sum(axis=axis, keepdims=True) - gp
        return gp * (1 - probs) - probs * others
- exercise: softmax_backward
  kind: ordinary
  note: "The sum over the others includes the entry itself."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        gp = grad_output * probs
        others = gp.sum(axis=axis, keepdims=True)
        return gp * (1 - probs) - probs * others
- exercise: softmax_backward
  kind: ordinary
  note: "Treats probs as scores."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        probs = softmax(probs, axis)
        mean = np.expand_dims(np.vecdot(grad_output, probs, axis=axis), axis)
        return probs * (grad_output - mean)
- exercise: softmax_backward
  kind: ordinary
  note: "Subtracts the unweighted mean of the gradient."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        mean = np.expand_dims(grad_output.mean(axis), axis)
        return probs * (grad_output - mean)
- exercise: softmax_backward
  kind: subtle
  note: "Factors the Jacobian by dividing by p, which is NaN at exact zeros."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        g, p = np.moveaxis(grad_output, axis, -1), np.moveaxis(probs, axis, -1)
        eye = np.eye(p.shape[-1], dtype=p.dtype)
        jac = p[..., :, None] * p[..., None, :] * (eye / p[..., None, :] - 1)
        return np.moveaxis(np.einsum("...i,...ij->...j", g, jac), -1, axis)
- exercise: softmax_backward
  kind: subtle
  note: "A float64 identity promotes float32 input."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        g, p = np.moveaxis(grad_output, axis, -1), np.moveaxis(probs, axis, -1)
        eye = np.eye(p.shape[-1])
        jac = p[..., :, None] * (eye - p[..., None, :])
        return np.moveaxis(np.einsum("...i,...ij->...j", g, jac), -1, axis)
- exercise: softmax_backward
  kind: subtle
  note: "Moves the axis back in the wrong direction."
  code: |
    def softmax_backward(grad_output, probs, axis=-1):
        g, p = np.moveaxis(grad_output, axis, -1), np.moveaxis(probs, axis, -1)
        eye = np.eye(p.shape[-1], dtype=p.dtype)
        jac = p[..., :, None] * (eye - p[..., None, :])
        return np.moveaxis(np.einsum("...i,...ij->...j", g, jac), axis, -1)
- exercise: attention
  kind: right
  note: "Works on transposed scores with the softmax down the columns."
  code: |
    def attention(queries, keys, values):
        columns = softmax(scaled_scores(keys, queries), axis=-2)
        weights = columns.swapaxes(-1, -2)
        return context_vectors(weights, values), weights
- exercise: attention
  kind: right
  note: "Exponentiates log_softmax."
  code: |
    def attention(queries, keys, values):
        weights = np.exp(log_softmax(scaled_scores(queries, keys)))
        return np.einsum("...qk,...kv->...qv", weights, values), weights
- exercise: attention
  kind: right
  note: "Mixes first and normalises afterwards."
  code: |
    def attention(queries, keys, values):
        s = queries @ keys.mT * queries.shape[-1] ** -0.5
        e = np.exp(s - s.max(-1, keepdims=True))
        z = e.sum(-1, keepdims=True)
        return (e @ values) / z, e / z
- exercise: attention
  kind: ordinary
  note: "The softmax runs over the queries."
  code: |
    def attention(queries, keys, values):
        columns = softmax(scaled_scores(keys, queries), axis=-1)
        weights = columns.swapaxes(-1, -2)
        return context_vectors(weights, values), weights
- exercise: attention
  kind: ordinary
  note: "Uses log-probabilities as weights."
  code: |
    def attention(queries, keys, values):
        weights = log_softmax(scaled_scores(queries, keys))
        return np.einsum("...qk,...kv->...qv", weights, values), weights
- exercise: attention
  kind: ordinary
  note: "Returns the unnormalised weights."
  code: |
    def attention(queries, keys, values):
        s = queries @ keys.mT * queries.shape[-1] ** -0.5
        e = np.exp(s - s.max(-1, keepdims=True))
        z = e.sum(-1, keepdims=True)
        return (e @ values) / z, e
- exercise: attention
  kind: subtle
  note: "Scales by the values' width."
  code: |
    def attention(queries, keys, values):
        s = queries @ keys.mT * values.shape[-1] ** -0.5
        e = np.exp(s - s.max(-1, keepdims=True))
        z = e.sum(-1, keepdims=True)
        return (e @ values) / z, e / z
- exercise: attention
  kind: subtle
  note: "Shifts by each matrix's maximum, so low rows become NaN."
  code: |
    def attention(queries, keys, values):
        s = queries @ keys.mT * queries.shape[-1] ** -0.5
        e = np.exp(s - s.max((-2, -1), keepdims=True))
        z = e.sum(-1, keepdims=True)
        return (e @ values) / z, e / z
- exercise: attention
  kind: subtle
  note: "Clips the scores, so large ones tie."
  code: |
    def attention(queries, keys, values):
        weights = np.exp(log_softmax(scaled_scores(queries, keys).clip(-80, 80)))
        return np.einsum("...qk,...kv->...qv", weights, values), weights
