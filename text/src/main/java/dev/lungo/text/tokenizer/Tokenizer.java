package dev.lungo.text.tokenizer;

import dev.lungo.text.PromptText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/** Turns text into token ids and back, as the model's own tokenizer does. Immutable and thread-safe. */
public final class Tokenizer {
    /**
     * A model's whole input.
     *
     * @param segments the token type of each id
     */
    public record Framed(int[] ids, int[] segments) {}

    private final TokenTable table;
    private final Encoder encoder;
    private final PostProcessor postProcessor;
    private final Decoder decoder;
    private final BitSet special = new BitSet();

    Tokenizer(TokenTable table, List<AddedToken> added, Encoder encoder, PostProcessor postProcessor, Decoder decoder) {
        this.table = table;
        this.encoder = encoder;
        this.postProcessor = postProcessor;
        this.decoder = decoder;
        for (AddedToken token : added) {
            special.set(token.id(), token.special());
        }
    }

    /**
     * Reads a {@code tokenizer.json}, and the {@code tokenizer_config.json} beside it if there is one.
     *
     * @throws IllegalArgumentException if a file is malformed or asks for something that is not implemented
     */
    public static Tokenizer fromJson(Path tokenizerJson) throws IOException {
        return JsonLoader.load(tokenizerJson);
    }

    /** @throws IllegalArgumentException if the vocabulary is inconsistent or of a kind that is not implemented */
    public static Tokenizer fromVocabulary(Vocabulary vocabulary) {
        return GgufLoader.load(vocabulary);
    }

    /** The highest id plus one. A model's embedding may have more rows. */
    public int size() {
        return table.size();
    }

    /**
     * Encodes text in which control tokens may be spelled anywhere.
     *
     * @param addSpecialTokens whether to add the tokens, such as BOS, that the model wants around a text
     */
    public int[] encode(String text, boolean addSpecialTokens) {
        int[] ids = encode(PromptText.trusted(text));
        return addSpecialTokens ? frame(ids).ids() : ids;
    }

    /** Encodes a prompt, adding nothing. Its literal characters never become part of a control token. */
    public int[] encode(PromptText prompt) {
        return encoder.encode(prompt);
    }

    /** Encodes text from which no control token is read, adding nothing. */
    public int[] encodeLiteral(String text) {
        return encode(PromptText.literal(text));
    }

    /** Adds the tokens that the model wants around one text. */
    public Framed frame(int[] ids) {
        return postProcessor.frame(ids);
    }

    /** Joins two texts with the tokens that the model wants around and between them. */
    public Framed frame(int[] first, int[] second) {
        return postProcessor.frame(first, second);
    }

    /** How many tokens {@code frame} adds to a pair, or to one text. */
    public int framingTokens(boolean pair) {
        return postProcessor.addedTokens(pair);
    }

    /** The id of a token as the vocabulary spells it, or -1. */
    public int idOf(String token) {
        return table.idOf(token);
    }

    /** The vocabulary's spelling of a token; empty for an id that the vocabulary skips. */
    public String token(int id) {
        if (id < 0 || id >= size()) {
            throw new IllegalArgumentException(
                    "Token id %d is outside the vocabulary, whose ids run from 0 to %d.".formatted(id, size() - 1));
        }
        return table.token(id);
    }

    /** Whether the token is a marker that readers are not shown, such as BOS. */
    public boolean isSpecial(int id) {
        return id >= 0 && special.get(id);
    }

    /** The UTF-8 that a token stands for, which may be part of a character. A special token gives its spelling. */
    public byte[] bytes(int id) {
        return decoder.bytes(id, token(id));
    }

    /** Whether a space that starts decoded text is SentencePiece's dummy prefix, and so is dropped. */
    public boolean dropsLeadingSpace() {
        return decoder.dropsLeadingSpace();
    }

    /** The text of the tokens, special ones included. Bytes that are not UTF-8 become U+FFFD. */
    public String decode(int[] ids) {
        ByteArrayOutputStream utf8 = new ByteArrayOutputStream();
        for (int id : ids) {
            utf8.writeBytes(bytes(id));
        }
        String text = utf8.toString(StandardCharsets.UTF_8);
        return dropsLeadingSpace() && text.startsWith(" ") ? text.substring(1) : text;
    }
}
