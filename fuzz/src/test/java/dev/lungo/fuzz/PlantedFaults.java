package dev.lungo.fuzz;

import dev.lungo.fuzz.input.Choices;
import java.nio.file.Path;

/** Targets that are broken on purpose. */
final class PlantedFaults {
    private PlantedFaults() {}

    /** Fewer than one random input in a million gets to the fault, but coverage leads there step by step. */
    public static final class Hidden implements Target {
        private boolean found;

        @Override
        public boolean run(Choices choices, Path folder) {
            if (!found
                    && choices.oneIn(10)
                    && choices.oneIn(9)
                    && choices.oneIn(8)
                    && choices.oneIn(7)
                    && choices.oneIn(6)
                    && choices.oneIn(5)
                    && choices.oneIn(4)
                    && choices.oneIn(3)) {
                found = true;
                // Twice the cap on the heap.
                return new long[128 << 20].length > 0;
            }
            return false;
        }
    }

    public static final class Endless implements Target {
        @Override
        public boolean run(Choices choices, Path folder) {
            while (true) {
                Thread.onSpinWait();
            }
        }
    }
}
