package dev.lungo.text.constraint;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.IntConsumer;

/** The tokens that a grammar allows at each position. Replies to one request may share it, on one thread. */
public final class TokenMasks {
    private static final int MAX_KEPT = 64;
    private static final int UNKNOWN = -1;

    private final TokenIndex index;
    private final Grammar grammar;
    private final Term start;
    private final Set<Integer> endTokens;
    private final Set<Integer> markerTokens;
    private final SequencedMap<Position, BitSet> recent = new LinkedHashMap<>(16, 0.75f, true);

    /** @param markerTokens the special tokens that count as their spelling; no other is allowed */
    public TokenMasks(
            TokenIndex index, Grammar grammar, Term start, Set<Integer> endTokens, Set<Integer> markerTokens) {
        this.index = index;
        this.grammar = grammar;
        this.start = start;
        this.endTokens = endTokens;
        this.markerTokens = markerTokens;
    }

    /** Roughly what its grammar takes now. */
    public long heapBytes() {
        return grammar.heapBytes();
    }

    public Cursor start() {
        return new Cursor();
    }

    /** One reply's place in the grammar. */
    public final class Cursor {
        private Position position = new Position(start);

        public boolean allows(int token) {
            grammar.beginToken();
            return isAllowed(position, token);
        }

        /**
         * The caller must not change the set.
         *
         * @throws IllegalArgumentException if it would be empty, or takes too long to find
         */
        public BitSet allowed() {
            BitSet allowed = recent.get(position);
            if (allowed == null) {
                grammar.beginToken();
                allowed = mask(position);
                recent.put(position, allowed);
                if (recent.size() > MAX_KEPT) {
                    recent.pollFirstEntry();
                }
            }
            if (allowed.isEmpty()) {
                throw new IllegalArgumentException(
                        "The constraint asks for a character that this model has no token for.");
            }
            return allowed;
        }

        /** Takes an allowed token that is not an end token. */
        public void accept(int token) {
            grammar.tokenWritten();
            grammar.beginToken();
            position = requireNonNull(position.after(grammar, index.tokenizer.bytes(token)), "a masked token");
        }

        /** Whether nothing but an end token could follow. */
        public boolean isComplete() {
            return position.term().isDone();
        }
    }

    private boolean isAllowed(Position position, int token) {
        if (endTokens.contains(token)) {
            return position.mayEnd();
        }
        byte[] bytes = index.tokenizer.bytes(token);
        boolean isText = bytes.length > 0 && (!index.tokenizer.isSpecial(token) || markerTokens.contains(token));
        return isText && position.after(grammar, bytes) != null;
    }

    private BitSet mask(Position position) {
        BitSet allowed = new BitSet(index.tokenizer.size());
        if (position.missing() == 0) {
            int room = plainRoom(position.term());
            if (room == UNKNOWN) {
                index.plain.collect(grammar, position.term(), allowed);
            } else {
                allowed.or(index.plainUpTo(room));
            }
            index.others.collect(grammar, position.term(), allowed);
        }
        IntConsumer check = token -> allowed.set(token, isAllowed(position, token));
        Arrays.stream(index.fragments).forEach(check);
        markerTokens.forEach(check::accept);
        endTokens.forEach(check::accept);
        return allowed;
    }

    /** The length up to which every plain text may follow, and beyond which none may. */
    private static int plainRoom(Term term) {
        return switch (term.shape) {
            case Quoted(Term content) -> freeLength(content);
            case Spelled(Term json, Spelling spelling) when spelling.passesPlainText() -> plainRoom(json);
            case Shape.Until until
            when until.matched() == 0 && !TokenIndex.isPlain(until.marker().charAt(0)) -> Term.MANY;
            case Shape.Sequence sequence -> plainRoom(sequence.head());
            case Shape.Either(List<Term> options) ->
                options.stream().anyMatch(option -> plainRoom(option) == Term.MANY) ? Term.MANY : UNKNOWN;
            default -> freeLength(term) == Term.MANY ? Term.MANY : UNKNOWN;
        };
    }

    private static int freeLength(Term term) {
        return term.shape instanceof Shape.Repeat repeat && repeat.body().shape.equals(new Shape.Chars(CharSet.ANY))
                ? repeat.most()
                : UNKNOWN;
    }
}
