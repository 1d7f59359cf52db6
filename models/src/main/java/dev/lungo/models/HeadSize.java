package dev.lungo.models;

import dev.lungo.graph.ir.KvState;

/** The size of an attention head, which both formats give or leave to be worked out. */
final class HeadSize {
    private HeadSize() {}

    static int read(Settings settings, String key, int absent, boolean rotary) {
        int size = settings.size(key, KvState.MAX_HEAD_SIZE, absent);
        if (size < 1 || size > KvState.MAX_HEAD_SIZE || (rotary && size % 2 != 0)) {
            throw settings.invalid("attention heads have size %,d, but it must be %sfrom 1 to %,d"
                    .formatted(size, rotary ? "even and " : "", KvState.MAX_HEAD_SIZE));
        }
        return size;
    }
}
