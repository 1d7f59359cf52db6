package dev.lungo.text.tokenizer;

import java.util.List;

/**
 * What a name in {@code tokenizer.ggml.pre} stands for. The patterns are those of each family's {@code tokenizer.json}.
 *
 * @param patterns each cuts the words that the one before it left
 * @param addsBos the default when the file does not say
 */
record GgufSplitRule(List<String> patterns, boolean wholeWordsFirst, boolean addsBos) {
    private static final String CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
    private static final String LEAD = "[^\\r\\n\\p{L}\\p{N}]?";
    private static final String UPPER = "[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]";
    private static final String LOWER = "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]";
    private static final String LOWER_WORD = LEAD + UPPER + "*" + LOWER + "+";
    private static final String UPPER_WORD = LEAD + UPPER + "+" + LOWER + "*";
    private static final String DIGIT = "\\p{N}";
    private static final String DIGITS = "\\p{N}{1,3}";
    private static final String SIGNS = " ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*";
    private static final String SIGNS_AND_SLASHES = " ?[^\\s\\p{L}\\p{N}]+[\\r\\n/]*";
    private static final String SPACE = "\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+";

    private static final String LLAMA3 = anyOf(CONTRACTION, LEAD + "\\p{L}+", DIGITS, SIGNS, SPACE);
    private static final String QWEN2 = anyOf(CONTRACTION, LEAD + "\\p{L}+", DIGIT, SIGNS, SPACE);
    private static final String QWEN35 =
            anyOf(CONTRACTION, LEAD + "[\\p{L}\\p{M}]+", DIGIT, " ?[^\\s\\p{L}\\p{M}\\p{N}]+[\\r\\n]*", SPACE);
    private static final String TEKKEN = anyOf(LOWER_WORD, UPPER_WORD, DIGIT, SIGNS_AND_SLASHES, SPACE);
    private static final String O200K =
            anyOf(LOWER_WORD + CONTRACTION + "?", UPPER_WORD + CONTRACTION + "?", DIGITS, SIGNS_AND_SLASHES, SPACE);
    private static final String DEEPSEEK3 = anyOf(
            "[!-/:-@\\[-`{-~][A-Za-z]+",
            "[^\\r\\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+",
            " ?[\\p{P}\\p{S}]+[\\r\\n]*",
            SPACE);

    static GgufSplitRule named(String name) {
        return switch (name) {
            case "gpt-2", "phi-2", "mpt", "olmo", "jais", "exaone4" -> plain(Split.GPT2);
            case "smollm", "starcoder", "refact", "command-r", "codeshell", "exaone", "minerva-7b" ->
                plain(DIGIT, Split.GPT2);
            case "llama3", "llama-v3", "llama-bpe", "falcon3", "falcon-h1", "lfm2" ->
                new GgufSplitRule(List.of(LLAMA3), true, true);
            case "glm4", "glm5", "smollm3" -> new GgufSplitRule(List.of(LLAMA3), true, false);
            case "dbrx", "smaug-bpe", "chatglm-bpe" -> plain(LLAMA3);
            case "qwen2", "deepseek-r1-qwen", "stablelm2", "hunyuan", "megrez" -> plain(QWEN2);
            case "qwen35" -> plain(QWEN35);
            case "tekken", "pixtral" -> new GgufSplitRule(List.of(TEKKEN), true, true);
            case "gpt-4o", "llama4", "minimax-m2" -> plain(O200K);
            case "deepseek-v3", "hunyuan-dense" ->
                plain(DIGITS, "[\\x{4E00}-\\x{9FA5}\\x{3040}-\\x{30FF}]+", DEEPSEEK3);
            case "falcon" -> plain("[\\p{P}$+<=>^~|`]+", Split.GPT2, "[0-9]{3}");
            case "default" -> plain("[\\p{P}$+<=>^~|]+", Split.GPT2, "\\p{N}+", "[0-9]{3}");
            default ->
                throw new IllegalArgumentException("The pre-tokenizer " + Section.quote(name)
                        + " (tokenizer.ggml.pre) is not supported. Use the model's safetensors and tokenizer.json.");
        };
    }

    PreTokenizer preTokenizer() {
        PreTokenizer chain = PreTokenizer.NONE;
        for (String pattern : patterns) {
            chain = chain.then(Split.isolating(pattern));
        }
        return chain.then(new PreTokenizer.Bytes());
    }

    private static GgufSplitRule plain(String... patterns) {
        return new GgufSplitRule(List.of(patterns), false, false);
    }

    private static String anyOf(String... alternatives) {
        return String.join("|", alternatives);
    }
}
