title: The decoder layer
uses: [causal_mask, MultiHeadAttention]

exercises:
  LayerNorm:
    points: 3
    forbidden: [LayerNorm, layer_norm, native_layer_norm, group_norm, instance_norm, batch_norm]
    hints:
      - Each token is normalised alone. Which axis holds one token's features?
      - >-
        Keep the reduced axis, so that each mean and variance lines up with its own token. By
        default torch's variance divides by d_model - 1, and this one divides by d_model.
      - >-
        In __init__, keep eps and wrap a vector of ones and a vector of zeros in nn.Parameter. In
        forward, subtract the mean, average the squares of what is left, add eps, divide by the
        square root of that, and then apply the weight and the bias.

  FeedForward:
    points: 2
    hints:
      - Write down the size of the last axis after each of the three steps.
      - >-
        nn.Linear takes its input size and then its output size. It acts on the last axis, so the
        positions need no loop.
      - >-
        In __init__, make one nn.Linear that widens d_model to d_ff and one that narrows it again.
        In forward, widen, replace the negative numbers with zero, and narrow.

  AddNorm:
    points: 3
    needs: [LayerNorm]
    hints:
      - Three things happen - add, drop and normalise. In which order does the equation do them?
      - >-
        An nn.Dropout that is stored on the module follows train() and eval() by itself, and
        rescales what it keeps. The functional form has to be told which mode it is in.
      - >-
        In __init__, store a layer norm and a dropout module with the given rate. In forward, pass
        only the sublayer's output through dropout, add x without changing it in place, and
        normalise the sum.

  DecoderLayer:
    points: 5
    needs: [FeedForward, AddNorm]
    forbidden: [TransformerDecoderLayer, TransformerDecoder]
    hints:
      - >-
        The same pattern comes three times. Run a sublayer on the current state, then give that
        state and the result to the sublayer's own add-and-norm.
      - >-
        Attention returns a pair. In self-attention the state is its own memory, and a key is
        visible only if it is neither in the future nor padding. Cross-attention has no causal mask.
      - >-
        Make the causal mask on x's device, and combine it with target_mask if there is one. Then
        do self-attention and the first add-and-norm; cross-attention from that result to memory,
        keeping its weights, and the second; the feed-forward network and the third.
