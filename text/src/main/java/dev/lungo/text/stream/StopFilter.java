package dev.lungo.text.stream;

import dev.lungo.text.stream.StopStrings.Stop;
import java.util.Arrays;
import java.util.List;

/**
 * Passes text on up to the first stop string to be completed, and of two that end together the longer. The work per
 * character is constant for each stop string, however long.
 */
public final class StopFilter {
    private final List<Stop> stops;
    private final int[] matched;
    private boolean stopped;

    // What is held back is always the beginning of a stop string, so it needs no buffer.
    private String heldFrom = "";
    private int heldLength;

    public StopFilter(StopStrings strings) {
        stops = strings.all;
        matched = new int[stops.size()];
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
            for (int stop = 0; stop < matched.length; stop++) {
                matched[stop] = stops.get(stop).extend(matched[stop], text.charAt(i));
                if (matched[stop] == stops.get(stop).text.length()) {
                    completed = Math.max(completed, matched[stop]);
                }
            }
            if (completed > 0) {
                stopped = true;
                return release(text, i + 1 - completed);
            }
        }
        String longestBegun = "";
        int begun = 0;
        for (int stop = 0; stop < matched.length; stop++) {
            if (matched[stop] > begun) {
                longestBegun = stops.get(stop).text;
                begun = matched[stop];
            }
        }
        String safe = release(text, text.length() - begun);
        heldFrom = longestBegun;
        heldLength = begun;
        return safe;
    }

    public String finish() {
        Arrays.fill(matched, 0);
        return release("", 0);
    }

    /** The held text and then {@code text} up to {@code end}, which reaches back into the former when negative. */
    private String release(String text, int end) {
        String released = heldFrom.substring(0, heldLength + Math.min(end, 0)) + text.substring(0, Math.max(end, 0));
        heldLength = 0;
        return released;
    }
}
