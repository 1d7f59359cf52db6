package dev.lungo.app;

import java.util.Locale;

/** Numbers as people read them, the same in every locale. */
final class Figures {
    private Figures() {}

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more jar to load.
    static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }

    /** In powers of 1,024, as the engine's own messages count. */
    static String size(long bytes) {
        if (bytes < 1 << 10) {
            return bytes + " B";
        }
        return bytes < 1 << 20 ? format("%,.1f KB", bytes / 0x1p10) : format("%,.1f MB", bytes / 0x1p20);
    }
}
