package dev.lungo.fuzz;

import dev.lungo.fuzz.input.Choices;
import java.io.IOException;
import java.nio.file.Path;

/** Makes an input for one parser, and has the {@link Oracle} judge what the parser does with it. */
public interface Target extends AutoCloseable {
    /**
     * Whatever this throws is a fault.
     *
     * @param folder an empty one. The input goes there even if the parser needs no file, since it is what a fault keeps
     * @return whether the parser accepted the input
     */
    boolean run(Choices choices, Path folder) throws IOException;

    @Override
    default void close() {}
}
