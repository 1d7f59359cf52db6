package dev.lungo.tooling.stream;

import java.util.List;

/**
 * A token's log-probability by the model's own logits, before any bias, penalty, temperature or mask.
 *
 * @param likeliest the likeliest tokens at its position, in falling order
 */
public record TokenScore(int token, double logProbability, List<TokenScore> likeliest) {}
