package dev.lungo.text.tokenizer;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The plain {@code tokenizer.ggml.*} values of a GGUF file. An id is -1 when absent, and a null setting takes
 * llama.cpp's default for that model and pre-tokenizer.
 *
 * @param model {@code gpt2}, {@code llama} or {@code gemma4}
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
        @Nullable Boolean addSpacePrefix) {}
