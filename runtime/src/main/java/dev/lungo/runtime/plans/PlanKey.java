package dev.lungo.runtime.plans;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Names a problem: an operation family, and every number that affects which plans suit it. Compared in full. */
public final class PlanKey {
    private static final int MAX_FEATURES = 256;

    private final String family;
    private final long[] features;
    private final int hash;

    private PlanKey(String family, long[] features) {
        this.family = family;
        this.features = features;
        this.hash = 31 * family.hashCode() + Arrays.hashCode(features);
    }

    /** The family is 1 to 200 printable ASCII characters without spaces. There are at most 256 features. */
    public static PlanKey of(String family, long... features) {
        checkFeatureCount(features.length);
        return new PlanKey(Words.checked("family", family), features.clone());
    }

    /**
     * Reads what {@link #toString} writes, such as {@code matmul:64,2048,2048}.
     *
     * @throws IllegalArgumentException if the text is no key
     */
    public static PlanKey parse(String text) {
        int colon = text.lastIndexOf(':');
        if (colon < 0) {
            throw notAKey(text);
        }
        String[] numbers = colon == text.length() - 1
                ? new String[0]
                : text.substring(colon + 1).split(",", MAX_FEATURES + 1);
        checkFeatureCount(numbers.length);
        long[] features = new long[numbers.length];
        try {
            for (int i = 0; i < features.length; i++) {
                features[i] = Long.parseLong(numbers[i]);
            }
        } catch (NumberFormatException e) {
            throw notAKey(text);
        }
        return of(text.substring(0, colon), features);
    }

    /** Rounds a count from 0 to 2^62 up to a power of two, so that similar sizes share a key. */
    public static long bucket(long count) {
        if (count < 0 || count > 1L << 62) {
            throw new IllegalArgumentException("A count to bucket must be from 0 to 2^62, not " + count + ".");
        }
        return count <= 1 ? 1 : Long.highestOneBit(count - 1) << 1;
    }

    /** The largest power of two that divides the address and does not exceed the vector width. */
    public static long alignment(long address, int vectorBytes) {
        if (vectorBytes < 1) {
            throw new IllegalArgumentException("The vector width must be at least 1 byte, not " + vectorBytes + ".");
        }
        return Long.lowestOneBit(address | Integer.highestOneBit(vectorBytes));
    }

    public String family() {
        return family;
    }

    /** A copy of the feature vector. */
    public long[] features() {
        return features.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PlanKey key && family.equals(key.family) && Arrays.equals(features, key.features);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(family).append(':');
        for (int i = 0; i < features.length; i++) {
            text.append(i == 0 ? "" : ",").append(features[i]);
        }
        return text.toString();
    }

    private static void checkFeatureCount(int count) {
        if (count > MAX_FEATURES) {
            throw new IllegalArgumentException("A plan key has at most " + MAX_FEATURES + " features.");
        }
    }

    private static IllegalArgumentException notAKey(String text) {
        return new IllegalArgumentException("\"" + Words.excerpt(text)
                + "\" is not a plan key. Write a family, a colon and whole numbers, as in matmul:64,2048.");
    }
}
