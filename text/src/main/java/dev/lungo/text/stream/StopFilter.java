package dev.lungo.text.stream;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Passes text on up to the first stop string to be completed, and of two that end together the longer. The work per
 * character is constant for each stop string, however long.
 */
public final class StopFilter {
    private final List<Stop> stops = new ArrayList<>();
    private boolean stopped;

    // What is held back is always the beginning of a stop string, so it needs no buffer.
    private String heldFrom = "";
    private int heldLength;

    public StopFilter(List<String> stopStrings) {
        for (String text : stopStrings) {
            // Half a surrogate pair is no text that a model can write, and matching it would cut a character in two.
            if (!text.isEmpty() && StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
                stops.add(new Stop(text));
            }
        }
    }

    public boolean stopped() {
        return stopped;
    }

    public String accept(String text) {
        if (stopped || text.isEmpty()) {
            return "";
        }
        for (int i = 0; i < text.length(); i++) {
            int completed = 0;
            for (Stop stop : stops) {
                if (stop.advance(text.charAt(i))) {
                    completed = Math.max(completed, stop.matched);
                }
            }
            if (completed > 0) {
                stopped = true;
                return release(text, i + 1 - completed);
            }
        }
        String longestBegun = "";
        int begun = 0;
        for (Stop stop : stops) {
            if (stop.matched > begun) {
                longestBegun = stop.text;
                begun = stop.matched;
            }
        }
        String safe = release(text, text.length() - begun);
        heldFrom = longestBegun;
        heldLength = begun;
        return safe;
    }

    public String finish() {
        for (Stop stop : stops) {
            stop.matched = 0;
        }
        return release("", 0);
    }

    /** The held text and then {@code text} up to {@code end}, which reaches back into the former when negative. */
    private String release(String text, int end) {
        String released = heldFrom.substring(0, heldLength + Math.min(end, 0)) + text.substring(0, Math.max(end, 0));
        heldLength = 0;
        return released;
    }

    /** One stop string's progress, by Knuth, Morris and Pratt's method. */
    private static final class Stop {
        final String text;
        int matched;

        /** For each length matched, the longest shorter beginning that the same text also ends with. */
        private final int[] fallback;

        Stop(String text) {
            this.text = text;
            fallback = new int[text.length() + 1];
            for (int i = 1; i < text.length(); i++) {
                fallback[i + 1] = extend(fallback[i], text.charAt(i));
            }
        }

        /** Returns whether the string is now complete. */
        boolean advance(char c) {
            matched = extend(matched, c);
            return matched == text.length();
        }

        private int extend(int length, char c) {
            int kept = length;
            while (kept > 0 && text.charAt(kept) != c) {
                kept = fallback[kept];
            }
            return text.charAt(kept) == c ? kept + 1 : 0;
        }
    }
}
