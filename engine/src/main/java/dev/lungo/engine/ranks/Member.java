package dev.lungo.engine.ranks;

import dev.lungo.LungoException;
import dev.lungo.engine.Failures;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.runtime.collectives.CollectiveException;
import dev.lungo.runtime.profiler.Profiler;
import dev.lungo.runtime.profiler.Span;

/** One rank with its part of the model. */
record Member(Rank rank, Program program) implements AutoCloseable {
    void connect() {
        try {
            program.connect();
        } catch (RuntimeException | Error e) {
            throw fail(e);
        }
    }

    /**
     * Does as rank 0 says, until it says to stop.
     *
     * @throws LungoException if any rank has failed
     */
    void follow() {
        try {
            for (Command command = Command.receive(rank.world());
                    command.kind() != Command.Kind.STOP;
                    command = Command.receive(rank.world())) {
                // Among threads, rank 0's steps are the process's.
                try (Span _ = command.kind() == Command.Kind.STEP && rank.sibling() == null
                        ? Profiler.global().step()
                        : null) {
                    command.runOn(program);
                }
            }
        } catch (RuntimeException | Error e) {
            throw fail(e);
        }
    }

    LungoException fail(Throwable failure) {
        rank.abort(failure);
        return new LungoException(
                "The ranks have failed: %s. For where each was, run lungo collectives analyze."
                        .formatted(Rank.cause(failure)
                                .map(CollectiveException::summary)
                                .orElse(Failures.reason(failure))),
                failure);
    }

    @Override
    public void close() {
        program.close();
        rank.world().close();
    }
}
