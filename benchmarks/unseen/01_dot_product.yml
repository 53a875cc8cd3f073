# Model-written from the student notebook alone, with no sight of the checks or the catalogue.
- exercise: dot
  kind: right
  note: "Lets a strict zip raise the ValueError."
  code: |
    def dot(a, b):
        return sum(x * y for x, y in zip(a, b, strict=True))
- exercise: dot
  kind: right
  note: "Reduces the products with the add ufunc."
  code: |
    def dot(a, b):
        if a.shape != b.shape:
            raise ValueError(f"{a.shape} against {b.shape}")
        return np.add.reduce(np.multiply(a, b))
- exercise: dot
  kind: right
  note: "Sums the two halves recursively."
  code: |
    def dot(a, b):
        n = len(a)
        if n != len(b):
            raise ValueError("lengths differ")
        if n < 2:
            return (a * b).sum()
        return dot(a[: n // 2], b[: n // 2]) + dot(a[n // 2 :], b[n // 2 :])
- exercise: dot
  kind: ordinary
  note: "The return is indented into the loop."
  code: |
    def dot(a, b):
        if len(a) != len(b):
            raise ValueError("lengths differ")
        total = 0
        for i in range(len(a)):
            total += a[i] * b[i]
            return total
- exercise: dot
  kind: ordinary
  note: "Multiplies the sums instead of summing the products."
  code: |
    def dot(a, b):
        if a.shape != b.shape:
            raise ValueError(f"{a.shape} against {b.shape}")
        return a.sum() * b.sum()
- exercise: dot
  kind: ordinary
  note: "Calls the banned dot routine."
  code: |
    def dot(a, b):
        if a.shape != b.shape:
            raise ValueError(f"{a.shape} against {b.shape}")
        return np.dot(a, b)
- exercise: dot
  kind: subtle
  note: "Raises only when a is the longer vector."
  code: |
    def dot(a, b):
        if len(a) > len(b):
            raise ValueError("lengths differ")
        total = 0
        for i in range(len(a)):
            total += a[i] * b[i]
        return total
- exercise: dot
  kind: subtle
  note: "Returns the ValueError instead of raising it."
  code: |
    def dot(a, b):
        n = len(a)
        if n != len(b):
            return ValueError("lengths differ")
        if n < 2:
            return (a * b).sum()
        return dot(a[: n // 2], b[: n // 2]) + dot(a[n // 2 :], b[n // 2 :])
- exercise: dot
  kind: subtle
  note: "Writes the products into a."
  code: |
    def dot(a, b):
        if a.shape != b.shape:
            raise ValueError(f"{a.shape} against {b.shape}")
        return np.add.reduce(np.multiply(a, b, out=a))
- exercise: attention_scores
  kind: right
  note: "Broadcasts the pairs and sums the features."
  code: |
    def attention_scores(queries, keys):
        return (queries[..., :, None, :] * keys[..., None, :, :]).sum(axis=-1)
- exercise: attention_scores
  kind: right
  note: "Loops over the leading axes."
  code: |
    def attention_scores(queries, keys):
        out = np.empty(queries.shape[:-1] + (keys.shape[-2],), dtype=queries.dtype)
        for index in np.ndindex(*queries.shape[:-2]):
            out[index] = np.inner(queries[index], keys[index])
        return out
- exercise: attention_scores
  kind: right
  note: "Computes K Q^T and transposes it."
  code: |
    def attention_scores(queries, keys):
        return (keys @ queries.mT).mT
- exercise: attention_scores
  kind: ordinary
  note: "Rows are keys and columns are queries."
  code: |
    def attention_scores(queries, keys):
        return keys @ queries.mT
- exercise: attention_scores
  kind: ordinary
  note: "Averages over the features."
  code: |
    def attention_scores(queries, keys):
        return (queries[..., :, None, :] * keys[..., None, :, :]).mean(axis=-1)
- exercise: attention_scores
  kind: ordinary
  note: "Reshapes the keys instead of transposing them."
  code: |
    def attention_scores(queries, keys):
        *lead, n, d = keys.shape
        return queries @ keys.reshape(*lead, d, n)
- exercise: attention_scores
  kind: subtle
  note: "The result buffer is always float32."
  code: |
    def attention_scores(queries, keys):
        out = np.empty(queries.shape[:-1] + (keys.shape[-2],), dtype=np.float32)
        for index in np.ndindex(*queries.shape[:-2]):
            out[index] = np.inner(queries[index], keys[index])
        return out
- exercise: attention_scores
  kind: subtle
  note: "Handles only zero or one leading axis."
  code: |
    def attention_scores(queries, keys):
        if queries.ndim == 2:
            return queries @ keys.T
        return queries @ np.swapaxes(keys, 1, 2)
- exercise: attention_scores
  kind: subtle
  note: "A bare squeeze also drops real axes of size 1."
  code: |
    def attention_scores(queries, keys):
        pairs = queries[..., :, None, None, :] @ keys[..., None, :, :, None]
        return pairs.squeeze()
- exercise: scaled_scores
  kind: right
  note: "Takes the root in the inputs' dtype."
  code: |
    def scaled_scores(queries, keys):
        root = np.sqrt(queries.dtype.type(queries.shape[-1]))
        return attention_scores(queries, keys) / root
- exercise: scaled_scores
  kind: right
  note: "Scales each side by the fourth root."
  code: |
    def scaled_scores(queries, keys):
        c = keys.shape[-1] ** -0.25
        return np.einsum("...id,...jd->...ij", queries * c, keys * c)
- exercise: scaled_scores
  kind: right
  note: "Divides its own fresh array in place, which keeps the dtype."
  code: |
    def scaled_scores(queries, keys):
        s = np.matmul(queries, np.moveaxis(keys, -1, -2))
        s /= np.sqrt(keys.shape[-1])
        return s
- exercise: scaled_scores
  kind: ordinary
  note: "Takes the width from the scores, which is n_k."
  code: |
    def scaled_scores(queries, keys):
        s = np.matmul(queries, np.moveaxis(keys, -1, -2))
        s /= np.sqrt(s.shape[-1])
        return s
- exercise: scaled_scores
  kind: ordinary
  note: "Scales both sides by the square root."
  code: |
    def scaled_scores(queries, keys):
        c = keys.shape[-1] ** -0.5
        return np.einsum("...id,...jd->...ij", queries * c, keys * c)
- exercise: scaled_scores
  kind: ordinary
  note: "d ** 1/2 is d / 2."
  code: |
    def scaled_scores(queries, keys):
        root = queries.shape[-1] ** 1 / 2
        return attention_scores(queries, keys) / root
- exercise: scaled_scores
  kind: subtle
  note: "The integer root is right only for perfect squares."
  code: |
    def scaled_scores(queries, keys):
        root = math.isqrt(queries.shape[-1])
        return attention_scores(queries, keys) / root
- exercise: scaled_scores
  kind: subtle
  note: "Always casts the result to float32."
  code: |
    def scaled_scores(queries, keys):
        return np.float32(attention_scores(queries, keys) / np.sqrt(keys.shape[-1]))
- exercise: scaled_scores
  kind: subtle
  note: "Divides the caller's keys in place."
  code: |
    def scaled_scores(queries, keys):
        keys /= math.sqrt(keys.shape[-1])
        return attention_scores(queries, keys)
- exercise: context_vectors
  kind: right
  note: "Accumulates one key at a time."
  code: |
    def context_vectors(weights, values):
        out = np.zeros(weights.shape[:-1] + values.shape[-1:], values.dtype)
        for j in range(values.shape[-2]):
            out += weights[..., j, None] * values[..., j, None, :]
        return out
- exercise: context_vectors
  kind: right
  note: "Reuses attention_scores on the transposed values."
  code: |
    def context_vectors(weights, values):
        return attention_scores(weights, values.swapaxes(-1, -2))
- exercise: context_vectors
  kind: right
  note: "Lifts np.dot over the leading axes."
  code: |
    _mix = np.vectorize(np.dot, signature="(q,k),(k,v)->(q,v)")

    def context_vectors(weights, values):
        return _mix(weights, values)
- exercise: context_vectors
  kind: ordinary
  note: "Assigns instead of accumulating."
  code: |
    def context_vectors(weights, values):
        out = np.zeros(weights.shape[:-1] + values.shape[-1:], values.dtype)
        for j in range(values.shape[-2]):
            out = weights[..., j, None] * values[..., j, None, :]
        return out
- exercise: context_vectors
  kind: ordinary
  note: "The two key axes have different letters."
  code: |
    def context_vectors(weights, values):
        return np.einsum("...qk,...nv->...qv", weights, values)
- exercise: context_vectors
  kind: ordinary
  note: "The loop over keys runs n_q times."
  code: |
    def context_vectors(weights, values):
        out = np.zeros(weights.shape[:-1] + values.shape[-1:], values.dtype)
        for j in range(weights.shape[-2]):
            out += weights[..., j, None] * values[..., j, None, :]
        return out
- exercise: context_vectors
  kind: subtle
  note: "Skips keys whose weights are not positive, so negative weights are lost."
  code: |
    def context_vectors(weights, values):
        out = np.zeros(weights.shape[:-1] + values.shape[-1:], values.dtype)
        for j in range(values.shape[-2]):
            if (weights[..., j] > 0).any():
                out += weights[..., j, None] * values[..., j, None, :]
        return out
- exercise: context_vectors
  kind: subtle
  note: "np.average divides by the row's sum."
  code: |
    def context_vectors(weights, values):
        w, v = np.broadcast_arrays(weights[..., None], values[..., None, :, :])
        return np.average(v, axis=-2, weights=w)
- exercise: context_vectors
  kind: subtle
  note: "Guesses the layout from the shapes and transposes square weights."
  code: |
    def context_vectors(weights, values):
        if weights.shape[-2] == values.shape[-2]:
            weights = weights.swapaxes(-1, -2)
        return weights @ values
