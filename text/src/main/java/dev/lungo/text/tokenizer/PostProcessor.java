package dev.lungo.text.tokenizer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The ids that a model wants around one text, and around a pair. */
record PostProcessor(List<Slot> single, List<Slot> pair) {
    /** Stand in a slot for the texts. */
    static final int FIRST = -1;

    static final int SECOND = -2;

    static final PostProcessor NONE = around(new int[0], new int[0]);

    /** A token's id or a text, and the token type that it gets. */
    record Slot(int content, int segment) {}

    /** Frames each text of a pair as it does one alone. */
    static PostProcessor around(int[] before, int[] after) {
        return of(part(before, FIRST, after, 0), part(before, SECOND, after, 1));
    }

    static PostProcessor bert(int[] opening, int[] separator) {
        return of(part(opening, FIRST, separator, 0), part(new int[0], SECOND, separator, 1));
    }

    static PostProcessor roberta(int[] opening, int[] separator) {
        return of(part(opening, FIRST, separator, 0), part(separator, SECOND, separator, 0));
    }

    private static PostProcessor of(List<Slot> single, List<Slot> second) {
        List<Slot> pair = new ArrayList<>(single);
        pair.addAll(second);
        return new PostProcessor(single, pair);
    }

    private static List<Slot> part(int[] before, int text, int[] after, int segment) {
        List<Slot> slots = new ArrayList<>();
        for (int id : before) {
            slots.add(new Slot(id, segment));
        }
        slots.add(new Slot(text, segment));
        for (int id : after) {
            slots.add(new Slot(id, segment));
        }
        return slots;
    }

    int addedTokens(boolean toPair) {
        return toPair ? pair.size() - 2 : single.size() - 1;
    }

    Tokenizer.Framed frame(int[] ids) {
        return fill(single, addedTokens(false), ids, new int[0]);
    }

    Tokenizer.Framed frame(int[] first, int[] second) {
        return fill(pair, addedTokens(true), first, second);
    }

    private static Tokenizer.Framed fill(List<Slot> slots, int added, int[] first, int[] second) {
        int[] ids = new int[added + first.length + second.length];
        int[] segments = new int[ids.length];
        int at = 0;
        for (Slot slot : slots) {
            int[] content = switch (slot.content()) {
                case FIRST -> first;
                case SECOND -> second;
                default -> new int[] {slot.content()};
            };
            System.arraycopy(content, 0, ids, at, content.length);
            Arrays.fill(segments, at, at + content.length, slot.segment());
            at += content.length;
        }
        return new Tokenizer.Framed(ids, segments);
    }
}
