package dev.lungo.runtime.collectives;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs one program on every rank of a job of threads. */
final class Jobs {
    private Jobs() {}

    /** What each rank threw, or null. No rank closes before all have finished. */
    static List<CollectiveException> run(
            int size, CheckLevel level, GroupOptions options, Consumer<CheckedGroup> program) {
        List<ProcessGroup> ranks = Ranks.threads(size, options);
        try {
            List<CompletableFuture<CollectiveException>> outcomes = ranks.stream()
                    .map(rank -> CompletableFuture.supplyAsync(
                            () -> failureOf(() -> program.accept(CheckedGroup.of(rank, level))),
                            work -> Thread.ofPlatform().daemon().start(work)))
                    .toList();
            return outcomes.stream()
                    .map(outcome -> outcome.orTimeout(1, TimeUnit.MINUTES).join())
                    .toList();
        } finally {
            ranks.forEach(ProcessGroup::close);
        }
    }

    static CollectiveException failureOf(Runnable work) {
        try {
            work.run();
            return null;
        } catch (CollectiveException e) {
            return e;
        }
    }

    /** As one step. */
    static void step(CheckedGroup group, Call... calls) {
        group.checkStep(List.of(calls));
        Stream.of(calls).map(group::issue).toList().forEach(Work::await);
    }

    static Buffer zeros(DataType type, long... shape) {
        return Buffer.of(
                MemorySegment.ofArray(new long[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)]),
                type,
                shape);
    }
}
