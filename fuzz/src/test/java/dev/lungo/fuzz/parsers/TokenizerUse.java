package dev.lungo.fuzz.parsers;

import dev.lungo.fuzz.Oracle;
import dev.lungo.text.PromptText;
import dev.lungo.text.constraint.TokenIndex;
import dev.lungo.text.tokenizer.Tokenizer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** What the engine does with a tokenizer that has loaded. */
final class TokenizerUse {
    static final Oracle ORACLE = new Oracle(IllegalArgumentException.class);

    private static final List<String> TEXTS = List.of(
            "",
            " ",
            "Hello,  wORLD! It's 12345.\r\n\n\tdon't ##ing a_b ",
            "Sète e\u0301 İß ﬁ ① 日本語 🌊\u200d\ufe0f ▁ \0\u00a0\ufeff\ufffd \ud83c",
            "<s> <unk></s>[CLS] [MASK]<|im_start|>user <0x41><|endoftext|> ");

    private TokenizerUse() {}

    static void exercise(Tokenizer tokenizer) {
        for (String text : TEXTS) {
            int[] ids = tokenizer.encodeLiteral(text);
            for (int[] sequence : List.of(
                    tokenizer.encode(text, true), tokenizer.frame(ids, ids).ids())) {
                Oracle.require(
                        IntStream.of(sequence).allMatch(id -> id >= 0 && id < tokenizer.size()),
                        "An id lies outside the vocabulary.");
                var _ = tokenizer.decode(sequence);
            }
        }
        // Its own last tokens are the added ones, whatever an edit has made of them. A user wrote the second half.
        String own = tokenizer.decode(IntStream.range(Math.max(0, tokenizer.size() - 12), tokenizer.size())
                .toArray());
        String twice = own + TEXTS.getLast() + own;
        BitSet literal = new BitSet();
        literal.set(twice.length() / 2, twice.length());
        var _ = tokenizer.encode(new PromptText(twice, literal));
        var _ = new TokenIndex(tokenizer);
    }
}
