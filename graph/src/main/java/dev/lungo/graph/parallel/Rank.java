package dev.lungo.graph.parallel;

import dev.lungo.graph.backend.Program;
import dev.lungo.graph.ir.Stripe;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.collectives.CollectiveException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a back end needs to compile one rank's part of a network.
 *
 * @param sibling an earlier rank's program in this JVM, whose weights this one may use and which outlives it
 * @param paddingToken what padding rows hold, which must not matter
 */
public record Rank(
        Sharding sharding,
        CheckedGroup world,
        CheckedGroup contextGroup,
        CheckedGroup tensorGroup,
        ShareCounts counts,
        @Nullable Program sibling,
        int paddingToken) {
    public Rank beside(Program earlier) {
        return new Rank(sharding, world, contextGroup, tensorGroup, counts, earlier, paddingToken);
    }

    public Stripe stripe() {
        return sharding.ring() ? new Stripe(contextGroup.rank(), contextGroup.size()) : Stripe.WHOLE;
    }

    /** Fails all its groups, so that no rank waits for this one. */
    public void abort(Throwable failure) {
        String reason = cause(failure).map(CollectiveException::summary).orElse(String.valueOf(failure.getMessage()));
        List.of(contextGroup, tensorGroup, world).forEach(group -> group.abort(reason));
    }

    public static Optional<CollectiveException> cause(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(16)
                .flatMap(cause ->
                        cause instanceof CollectiveException collective ? Stream.of(collective) : Stream.empty())
                .findFirst();
    }
}
