title: The Transformer
uses: [padding_mask, MultiHeadAttention, FeedForward, AddNorm, DecoderLayer]
exercises:
  sinusoidal_positions:
    points: 2
    hints:
      - Every entry is the sine or the cosine of an angle. Make the whole table of angles first.
      - >-
        An angle is a position times a frequency, so a column of positions against a row of
        frequencies gives them all. Columns 0 and 1 share a frequency, as do 2 and 3, and so on.
      - >-
        Number the columns, and round each number down to an even one. Turn those into
        frequencies and combine them with the positions. Take the sine in the even columns and
        the cosine in the odd ones. Make every tensor with the dtype and device you were given.
  EncoderLayer:
    points: 2
    forbidden: [TransformerEncoderLayer, TransformerEncoder]
    hints:
      - Start from your decoder layer. Which of its three sublayers has nothing to read here?
      - >-
        In self-attention one sequence supplies the queries, the keys and the values. The only
        mask is the one that you are given. Attention returns two things, and you need one.
      - >-
        Let x attend to itself under the mask. Give x and that output to the first add-and-norm.
        Send the result through the feed-forward network, and give both to the second.
  Transformer:
    points: 4
    needs: [sinusoidal_positions, EncoderLayer]
    forbidden: [Transformer, TransformerEncoder, TransformerDecoder]
    hints:
      - >-
        Write __init__, then encode, then decode. Each side begins in the same way, with token
        ids that become vectors, so a small helper method saves you writing that twice.
      - >-
        A ModuleList needs a new layer for each place in it. Each layer's output is the next
        one's input, but every decoder layer reads the same memory, from the top of the encoder.
      - >-
        In encode, make the source's padding mask, embed, add positions if they are switched on,
        and loop over the layers. In decode do the same for the target, give each layer both
        masks, and collect its weights. Project the last output, and stack the weights after the
        batch axis.
  teacher_forced_loss:
    points: 2
    hints:
      - >-
        Write one target row twice, one copy under the other: what the decoder reads, and what it
        should say at that moment. Which token is missing from each copy?
      - >-
        The logits at position t are marked against the token at position t + 1. Torch's
        cross-entropy takes raw logits, wants the classes on axis 1, and can ignore one label.
      - >-
        Run the model on the target without its last column. The labels are the target without
        its first. Merge the batch and position axes of the logits and of the labels, and average
        the cross-entropy over the labels that are not padding.
  greedy_decode:
    points: 3
    hints:
      - >-
        Try one sentence first. What does the decoder read on the first step, and which
        position's logits say what comes next?
      - >-
        Rows end at different steps, so keep one boolean for each row that says whether it has
        ended. Once true it stays true, and from the next step on that row gets padding.
      - >-
        Encode once, and begin with a column of start tokens. At each step decode everything so
        far, pick the best token at the last position, swap it for padding in rows that had
        already ended, append it and update the flags. Stop when all have ended. Drop the start
        column.
