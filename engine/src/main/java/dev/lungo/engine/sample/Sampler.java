package dev.lungo.engine.sample;

import dev.lungo.LungoException;
import dev.lungo.text.constraint.TokenMasks;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses one request's tokens. Each draw is keyed by the seed and the position, and by nothing that ran before. */
public final class Sampler {
    private final Sampling settings;
    private final Penalties penalties;
    private final int vocabulary;
    /** Candidates as {@link #key}s, which sort from least to most likely. Empty while a request waits. */
    private long[] candidates = new long[0];

    private int[] rankedTokens = new int[0];
    private float[] rankedLogits = new float[0];

    /** @param vocabulary only ids below this are chosen; an embedding may have more rows than there are tokens */
    public Sampler(Sampling settings, int[] prompt, int vocabulary) {
        this.settings = settings;
        this.vocabulary = vocabulary;
        penalties = new Penalties(settings, prompt);
    }

    /** @throws LungoException if one of the tokens does not exist */
    public void bias(Map<Integer, Double> byToken) {
        byToken.keySet().stream().filter(token -> token >= vocabulary).findAny().ifPresent(token -> {
            throw new LungoException("The logit bias names the token %d, but this model's ids are 0 to %d."
                    .formatted(token, vocabulary - 1));
        });
        penalties.bias(byToken);
    }

    /** Chooses among the tokens that a constraint allows, if there is one. */
    public int next(LogitsRow row, int position, TokenMasks.@Nullable Cursor constraint) {
        if (constraint == null) {
            return next(row, position);
        }
        float[] logits = row.readAll();
        penalties.apply(logits);
        int token = Softmax.best(logits, vocabulary);
        // The likeliest token is mostly allowed, and then a greedy choice needs no mask.
        if (settings.temperature() > 0 || !constraint.allows(token)) {
            BitSet allowed = constraint.allowed();
            for (int from = allowed.nextClearBit(0); from < vocabulary; ) {
                int next = allowed.nextSetBit(from);
                int to = next < 0 ? vocabulary : Math.min(next, vocabulary);
                Arrays.fill(logits, from, to, Float.NEGATIVE_INFINITY);
                from = to < vocabulary ? allowed.nextClearBit(to) : to;
            }
            token = choose(logits, vocabulary, position);
        }
        penalties.add(token);
        return token;
    }

    /** Fetches only the likeliest tokens if they are enough and the device can rank them. The choice is the same. */
    public int next(LogitsRow row, int position) {
        int needed = settings.temperature() <= 0 ? 1 : settings.topK();
        if (needed == 0 || needed >= vocabulary || needed > row.mostLikeliest() || penalties.isActive()) {
            return next(row.readAll(), position);
        }
        if (rankedTokens.length == 0) {
            rankedTokens = new int[needed];
            rankedLogits = new float[needed];
        }
        row.readLikeliest(vocabulary, needed, rankedTokens, rankedLogits);
        // The ranking serves as a small vocabulary, whose ties break as the whole one's do.
        return rankedTokens[choose(rankedLogits, needed, position)];
    }

    /** Overwrites the logits. */
    int next(float[] logits, int position) {
        penalties.apply(logits);
        int token = choose(logits, vocabulary, position);
        penalties.add(token);
        return token;
    }

    /** An index into the first {@code size} logits. */
    private int choose(float[] logits, int size, int position) {
        int best = Softmax.best(logits, size);
        return settings.temperature() <= 0 ? best : draw(logits, size, logits[best], position);
    }

    private int draw(float[] logits, int size, double highest, int position) {
        if (candidates.length == 0) {
            candidates = new long[limitsCount() ? settings.topK() : vocabulary];
        }
        int count = limitsCount() ? likeliest(logits, size) : everyToken(logits);
        // From here on, a candidate's logit is replaced by its weight: 1 for the likeliest.
        double total = 0;
        for (int i = 0; i < count; i++) {
            int token = token(candidates[i]);
            logits[token] = (float) Softmax.exp((logits[token] - highest) / settings.temperature());
            total += logits[token];
        }
        // All the tokens below the second bound together weigh less than top-p leaves out, so they need no sorting.
        double least = Math.min(1, Math.max(settings.minP(), (1 - settings.topP()) * total / count));
        int kept = 0;
        for (int i = 0; i < count; i++) {
            float weight = logits[token(candidates[i])];
            if (weight > 0 && weight >= least) {
                candidates[kept++] = candidates[i];
            }
        }
        if (settings.topP() < 1) {
            Arrays.sort(candidates, 0, kept);
        }
        int first = kept;
        double mass = 0;
        do {
            mass += logits[token(candidates[--first])];
        } while (first > 0 && (settings.topP() >= 1 || mass < settings.topP() * total));
        double target = uniform(position) * mass;
        int chosen = kept - 1;
        for (; chosen > first; chosen--) {
            target -= logits[token(candidates[chosen])];
            if (target < 0) {
                break;
            }
        }
        return token(candidates[chosen]);
    }

    private boolean limitsCount() {
        return settings.topK() > 0 && settings.topK() < vocabulary;
    }

    private int everyToken(float[] logits) {
        for (int token = 0; token < vocabulary; token++) {
            candidates[token] = key(logits[token], token);
        }
        return vocabulary;
    }

    /** The top k in falling order, through a heap whose root is the least likely of them. */
    private int likeliest(float[] logits, int size) {
        Arrays.fill(candidates, Long.MIN_VALUE);
        for (int token = 0; token < size; token++) {
            long key = key(logits[token], token);
            if (key > candidates[0]) {
                replaceRoot(key, candidates.length);
            }
        }
        // A heap's own order depends on the tokens that it passed over, which a device's ranking does not show.
        for (int end = candidates.length - 1; end > 0; end--) {
            long least = candidates[0];
            replaceRoot(candidates[end], end);
            candidates[end] = least;
        }
        return candidates.length;
    }

    private void replaceRoot(long key, int heapSize) {
        int at = 0;
        for (int child = 1; child < heapSize; child = 2 * at + 1) {
            if (child + 1 < heapSize && candidates[child + 1] < candidates[child]) {
                child++;
            }
            if (key <= candidates[child]) {
                break;
            }
            candidates[at] = candidates[child];
            at = child;
        }
        candidates[at] = key;
    }

    /** Orders by logit, and equal logits by falling id. Adding zero makes -0 equal to 0. */
    private static long key(float logit, int token) {
        int bits = Float.floatToRawIntBits(logit + 0f);
        return (long) (bits ^ (bits >> 31 >>> 1)) << 32 | (Integer.MAX_VALUE - token);
    }

    private static int token(long key) {
        return Integer.MAX_VALUE - (int) key;
    }

    /** Spelled out, so that a seed means the same on every JDK. Mixing twice keeps neighbouring seeds unrelated. */
    private double uniform(int position) {
        return (mix(mix(settings.seed()) + position) >>> 11) * 0x1p-53;
    }

    /** One step of SplitMix64. */
    private static long mix(long state) {
        long z = state + 0x9e3779b97f4a7c15L;
        z = (z ^ z >>> 30) * 0xbf58476d1ce4e5b9L;
        z = (z ^ z >>> 27) * 0x94d049bb133111ebL;
        return z ^ z >>> 31;
    }
}
