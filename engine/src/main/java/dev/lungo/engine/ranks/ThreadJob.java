package dev.lungo.engine.ranks;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.MemoryBudget;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.parallel.Sharding;
import dev.lungo.runtime.collectives.GroupOptions;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.Ranks;
import dev.lungo.runtime.executor.WorkerPool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Ranks as threads of this JVM. On the CPU they share one copy of each weight. */
final class ThreadJob implements Job {
    private final LoadOptions options;
    private final List<ProcessGroup> worlds;
    private final List<Member> members = new ArrayList<>();

    ThreadJob(LoadOptions options, GroupOptions groups) {
        this.options = options;
        worlds = Ranks.threads(Job.size(options), groups);
    }

    @Override
    public void agree(Network network, int trainedContext) {}

    @Override
    public StepLimits limits(
            IntFunction<Needs> needs,
            Sharding sharding,
            Backend backend,
            BiFunction<Needs, MemoryBudget, StepLimits> choose) {
        List<Needs> all = IntStream.range(0, worlds.size()).mapToObj(needs).toList();
        MemoryBudget memory = IntStream.range(0, worlds.size())
                .mapToObj(rank -> backend.forRank(rank, false))
                .distinct()
                .map(MemoryBudget::ofRank)
                .min(Comparator.comparingLong(MemoryBudget::bytes))
                .orElseThrow();
        if (memory.onGpu()) {
            return choose.apply(all.stream().reduce(Needs::max).orElseThrow(), memory);
        }
        return choose.apply(
                new Needs(
                        all.stream()
                                .limit(sharding.tensorRanks())
                                .mapToLong(Needs::weightBytes)
                                .sum(),
                        all.stream().mapToLong(Needs::stepBytesPerToken).sum() / sharding.contextRanks(),
                        all.stream().mapToLong(Needs::tokenBytes).sum(),
                        all.stream().mapToLong(Needs::seatBytes).sum()),
                memory);
    }

    @Override
    public Leader compile(Network network, Sharding sharding, Backend backend, int paddingToken, Compiler compiler) {
        List<CompletableFuture<Rank>> joining = worlds.stream()
                .map(world -> CompletableFuture.supplyAsync(
                        () -> Job.join(world, options, sharding, paddingToken), work -> start(world.rank(), work)))
                .toList();
        int threads = options.threads().orElse(Math.max(1, WorkerPool.defaultThreads() / worlds.size()));
        for (Rank joined : joining.stream().map(CompletableFuture::join).toList()) {
            Rank rank = members.isEmpty()
                    ? joined
                    : joined.beside(members.getFirst().program());
            int index = members.size();
            members.add(new Member(
                    rank,
                    compiler.compile(backend.forRank(index, false), sharding.part(network, index), rank, threads)));
        }
        connectAll();
        List<CompletableFuture<Void>> following = members.stream()
                .skip(1)
                .map(member -> CompletableFuture.runAsync(
                        member::follow, work -> start(member.rank().world().rank(), work)))
                .toList();
        return new Leader(members.getFirst(), network.vocabulary(), () -> {
            // Rank 0 reports a failure.
            following.forEach(rank -> rank.exceptionally(_ -> null).join());
            members.stream().skip(1).forEach(Member::close);
        });
    }

    @Override
    public void follow() {
        throw new IllegalStateException("Threads follow by themselves.");
    }

    @Override
    public void abandon(Throwable failure) {
        members.reversed().forEach(Member::close);
        worlds.forEach(ProcessGroup::close);
    }

    private void connectAll() {
        List<CompletableFuture<Void>> all = members.stream()
                .map(member -> CompletableFuture.runAsync(
                        member::connect, work -> start(member.rank().world().rank(), work)))
                .toList();
        try {
            CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new)).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof LungoException cause ? cause : e;
        }
    }

    private static void start(int rank, Runnable work) {
        Thread.ofPlatform().name("lungo-engine-rank-" + rank).daemon().start(work);
    }
}
