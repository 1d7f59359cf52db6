package dev.lungo.text.tokenizer;

import dev.lungo.text.PromptText;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Runs text through the stages: added tokens, normaliser, normalised added tokens, pre-tokenizer, model. */
final class Encoder {
    private static final BitSet NO_IDS = new BitSet();

    private final AddedTokenFinder rawTokens;
    private final Normalizer normalizer;
    private final AddedTokenFinder normalizedTokens;
    private final PreTokenizer preTokenizer;
    private final WordModel model;
    private final BitSet controlIds = new BitSet();

    Encoder(List<AddedToken> added, Normalizer normalizer, PreTokenizer preTokenizer, WordModel model) {
        List<AddedToken> raw = new ArrayList<>();
        List<AddedToken> normalized = new ArrayList<>();
        for (AddedToken token : added) {
            (token.normalized() ? normalized : raw).add(token);
        }
        this.rawTokens = new AddedTokenFinder(raw, Normalizer.NONE);
        this.normalizer = normalizer;
        this.normalizedTokens = new AddedTokenFinder(normalized, normalizer);
        this.preTokenizer = preTokenizer;
        this.model = model;
        for (AddedToken token : added) {
            // In the byte alphabet, an added "é" shares its id with a byte that ordinary text needs.
            boolean sharesIdWithOtherText =
                    preTokenizer.writesBytes() && !token.special() && !ByteAlphabet.spellsItself(token.content());
            controlIds.set(token.id(), token.isControl() && !sharesIdWithOtherText);
        }
    }

    int[] encode(PromptText prompt) {
        String text = Characters.wellFormed(prompt.text());
        IntList ids = new IntList();
        Symbols scratch = new Symbols();
        rawTokens.scan(text, prompt, ids, (from, to) -> {
            PromptText part = normalize(text, prompt, from, to);
            normalizedTokens.scan(part.text(), part, ids, (start, end) -> {
                BitSet barred = part.mayHoldControlToken(start, end) ? NO_IDS : controlIds;
                preTokenizer.split(
                        part.text().substring(start, end),
                        from == 0 && start == 0,
                        (word, first) -> model.encode(word, barred, scratch, ids));
            });
        });
        return ids.toArray();
    }

    /** Normalises a stretch of the prompt, keeping track of which characters are literal. */
    private PromptText normalize(String text, PromptText prompt, int from, int to) {
        String normalized = normalizer.apply(text.substring(from, to), true);
        if (prompt.mayHoldControlToken(from, to)) {
            return PromptText.trusted(normalized);
        }
        BitSet literal = new BitSet();
        if (!normalizedTokens.isEmpty() && !prompt.isLiteral(from, to)) {
            StringBuilder runByRun = new StringBuilder();
            int start = from;
            while (start < to) {
                boolean trusted = prompt.mayHoldControlToken(start, start + 1);
                int end = start + 1;
                while (end < to && prompt.mayHoldControlToken(end, end + 1) == trusted) {
                    end++;
                }
                int before = runByRun.length();
                runByRun.append(normalizer.apply(text.substring(start, end), start == from));
                literal.set(before, runByRun.length(), !trusted);
                start = end;
            }
            if (normalized.contentEquals(runByRun)) {
                return new PromptText(normalized, literal);
            }
        }
        // All are literal, or nothing will ask, or characters combined across a boundary and this is the safe reading.
        literal.set(0, normalized.length());
        return new PromptText(normalized, literal);
    }
}
