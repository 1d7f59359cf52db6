package dev.lungo.text.constraint;

/** Bounds the work of one {@link Grammar}, counted in looks at a term. */
final class WorkBudget {
    /** For compiling, and then for each token. About a fifth of a second. */
    private static final long MAX_WORK = 20_000_000;
    // Replies share the engine's thread, so after a first second each token may take only about 10 ms.
    private static final long FIRST_ALLOWANCE = 5 * MAX_WORK;
    private static final long TOKEN_ALLOWANCE = MAX_WORK / 20;

    private long work;
    private long allowance = FIRST_ALLOWANCE;

    void beginToken() {
        work = 0;
    }

    void tokenWritten() {
        allowance = Math.min(FIRST_ALLOWANCE, Math.max(0, allowance) + TOKEN_ALLOWANCE);
    }

    void spend(long amount) {
        work += amount;
        allowance -= amount;
        if (work > MAX_WORK || allowance < 0) {
            throw new IllegalArgumentException(
                    "The constraint is too large or too ambiguous to follow. Use fewer alternatives or counted repeats.");
        }
    }
}
