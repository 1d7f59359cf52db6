package dev.lungo.tooling.stream;

/**
 * What evaluation harnesses ask of a reply, beyond the public options.
 *
 * @param likeliest how many alternatives each token's score lists; {@link #UNSCORED} for no scores
 * @param promptOnly whether to write nothing
 * @param ignoresEnd whether to write on past an end token
 */
public record Extras(int likeliest, boolean scoresPrompt, boolean promptOnly, boolean ignoresEnd) {
    public static final int UNSCORED = -1;
    public static final Extras NONE = new Extras(UNSCORED, false, false, false);
}
