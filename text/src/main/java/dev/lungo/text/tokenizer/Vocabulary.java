package dev.lungo.text.tokenizer;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The plain {@code tokenizer.ggml.*} values of a GGUF file. An id is -1 when absent, and a null setting takes
 * llama.cpp's default for that model and pre-tokenizer.
 *
 * @param model {@code gpt2}, {@code llama}, {@code gemma4}, {@code bert} or {@code t5}
 * @param merges pairs of tokens joined by a space, the most urgent first
 */
public record Vocabulary(
        String model,
        @Nullable String preTokenizer,
        List<String> tokens,
        float @Nullable [] scores,
        int @Nullable [] tokenTypes,
        List<String> merges,
        int bos,
        int eos,
        int unknown,
        @Nullable Boolean addBos,
        @Nullable Boolean addEos,
        @Nullable Boolean addSpacePrefix,
        int separator,
        Normalization normalization) {

    /** How {@code bert} (the first three) and {@code t5} (the last two) prepare text. */
    public record Normalization(
            @Nullable Boolean nfc,
            @Nullable Boolean lowercase,
            @Nullable Boolean stripAccents,
            @Nullable Boolean removeExtraWhitespaces,
            byte @Nullable [] precompiledCharsMap) {
        public static final Normalization UNSTATED = new Normalization(null, null, null, null, null);
    }

    /** A vocabulary that names no separator and says nothing of normalisation. */
    public Vocabulary(
            String model,
            @Nullable String preTokenizer,
            List<String> tokens,
            float @Nullable [] scores,
            int @Nullable [] tokenTypes,
            List<String> merges,
            int bos,
            int eos,
            int unknown,
            @Nullable Boolean addBos,
            @Nullable Boolean addEos,
            @Nullable Boolean addSpacePrefix) {
        this(
                model,
                preTokenizer,
                tokens,
                scores,
                tokenTypes,
                merges,
                bos,
                eos,
                unknown,
                addBos,
                addEos,
                addSpacePrefix,
                -1,
                Normalization.UNSTATED);
    }
}
