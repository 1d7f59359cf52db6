package dev.lungo.models.hub;

/** How much of a model the caller will read. */
public enum Need {
    /** The tokenizer, the chat template and {@code config.json}. A GGUF file holds these itself, so it comes whole. */
    TOKENIZER,
    /** The weights too, and the generation settings. */
    WEIGHTS
}
