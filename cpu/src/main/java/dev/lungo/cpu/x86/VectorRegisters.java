package dev.lungo.cpu.x86;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Lends registers by name, so that running out fails while generating, and says who holds them. */
final class VectorRegisters {
    private final @Nullable String[] holders;

    VectorRegisters(int count) {
        holders = new String[count];
    }

    Vec borrow(String name) {
        for (int i = 0; i < holders.length; i++) {
            if (holders[i] == null) {
                holders[i] = name;
                return new Vec(this, i);
            }
        }
        throw new IllegalStateException("No register is left for " + name + ": " + Arrays.toString(holders));
    }

    void giveBack(Vec register) {
        holders[register.number] = null;
    }

    int free() {
        int free = 0;
        for (String holder : holders) {
            free += holder == null ? 1 : 0;
        }
        return free;
    }
}
