package dev.lungo.engine;

import dev.lungo.LungoException;
import dev.lungo.runtime.executor.ExecutorOptions;
import java.util.List;

/**
 * Slow modes that expose faults in Lungo itself.
 *
 * @param check the executor fails any thunk that strays outside its declared ranges
 * @param shuffle the executor runs thunks in random legal orders
 * @param poison free pages are full of NaN
 */
public record Diagnostics(boolean check, boolean shuffle, boolean poison) {
    public static final Diagnostics NONE = new Diagnostics(false, false, false);

    /** From {@code -Dlungo.debug=check,shuffle,poison}. */
    public static Diagnostics fromSystemProperty() {
        List<String> modes = List.of(System.getProperty("lungo.debug", "").split(",", -1));
        if (!List.of("", "check", "shuffle", "poison").containsAll(modes)) {
            throw new LungoException("lungo.debug takes check, shuffle and poison, not " + modes + ".");
        }
        return new Diagnostics(modes.contains("check"), modes.contains("shuffle"), modes.contains("poison"));
    }

    /** These modes touch every page, so the cache should be no larger than it must. */
    boolean wantsSmallCache() {
        return check || poison;
    }

    ExecutorOptions executorOptions() {
        ExecutorOptions.Builder options = ExecutorOptions.builder().checking(check);
        return (shuffle ? options.shuffle(1) : options).build();
    }
}
