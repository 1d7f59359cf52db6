package dev.lungo.engine.sample;

import java.util.HashMap;
import java.util.Map;

/** Lowers the logits of tokens that a sequence already has, and adds the caller's biases. */
final class Penalties {
    private final Sampling settings;
    private final boolean active;
    /** Every token seen, with how often the reply has it. */
    private final Map<Integer, Integer> written = new HashMap<>();

    private Map<Integer, Double> biases = Map.of();

    Penalties(Sampling settings, int[] prompt) {
        this.settings = settings;
        active = settings.repetitionPenalty() != 1
                || settings.presencePenalty() != 0
                || settings.frequencyPenalty() != 0;
        for (int i = 0; active && i < prompt.length; i++) {
            written.put(prompt[i], 0);
        }
    }

    void bias(Map<Integer, Double> byToken) {
        biases = byToken;
    }

    boolean isActive() {
        return active || !biases.isEmpty();
    }

    void add(int token) {
        if (active) {
            written.merge(token, 1, Integer::sum);
        }
    }

    void apply(float[] logits) {
        if (active) {
            written.forEach((token, times) -> {
                double logit = logits[token];
                logit = logit > 0 ? logit / settings.repetitionPenalty() : logit * settings.repetitionPenalty();
                double taken = times == 0 ? 0 : settings.presencePenalty() + times * settings.frequencyPenalty();
                logits[token] = (float) (logit - taken);
            });
        }
        if (!biases.isEmpty()) {
            biases.forEach((token, bias) -> logits[token] += bias.floatValue());
        }
    }
}
