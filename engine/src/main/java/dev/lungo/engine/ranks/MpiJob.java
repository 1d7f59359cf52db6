package dev.lungo.engine.ranks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lungo.LoadOptions;
import dev.lungo.LungoException;
import dev.lungo.engine.Failures;
import dev.lungo.engine.MemoryBudget;
import dev.lungo.graph.backend.Backend;
import dev.lungo.graph.backend.Seats;
import dev.lungo.graph.backend.StepLimits;
import dev.lungo.graph.ir.Network;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.parallel.Sharding;
import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.GroupOptions;
import dev.lungo.runtime.collectives.ProcessGroup;
import dev.lungo.runtime.collectives.Ranks;
import dev.lungo.runtime.collectives.ReduceOp;
import dev.lungo.runtime.executor.WorkerPool;
import dev.lungo.runtime.profiler.Profiler;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ranks as processes. Its waits are patient, since ranks may download and load at very different speeds. */
final class MpiJob implements Job {
    private final LoadOptions options;
    private final ProcessGroup world;
    private @Nullable Member member;

    /** How many ranks, with this one, share its machine, and its cores. */
    private int onHost = 1;

    private int onCores = 1;
    private int indexOnHost;

    MpiJob(LoadOptions options, GroupOptions groups) {
        this.options = options;
        world = Ranks.mpi(groups);
    }

    @Override
    public void agree(Network network, int trainedContext) {
        Map<String, String> own = Agreement.facts(options, network, trainedContext);
        Agreement.require(
                gather(Agreement.encode(own)).stream().map(Agreement::decode).toList());
        if (world.size() != Job.size(options)) {
            throw new LungoException("The launcher started %d ranks, but cp %d times tp %d is %d."
                    .formatted(world.size(), options.contextParallel(), options.tensorParallel(), Job.size(options)));
        }
        String host = world.health().members().get(world.rank()).host();
        List<String> hosts = gather(host);
        onHost = Collections.frequency(hosts, host);
        indexOnHost = Collections.frequency(hosts.subList(0, world.rank()), host);
        String cores = host + " " + allowedCpus();
        onCores = Collections.frequency(gather(cores), cores);
    }

    @Override
    public StepLimits limits(
            IntFunction<Needs> needs,
            Sharding sharding,
            Backend backend,
            BiFunction<Needs, MemoryBudget, StepLimits> choose) {
        Needs own = needs.apply(world.rank());
        MemoryBudget memory = MemoryBudget.ofRank(backend.forRank(indexOnHost, true));
        long[] most = {
            own.weightBytes(),
            own.stepBytesPerToken(),
            own.tokenBytes(),
            -memory.bytes() / (memory.onGpu() ? 1 : onHost),
            memory.promisedBytes(),
            own.seatBytes()
        };
        world.run(Call.allReduce(Buffer.of(MemorySegment.ofArray(most), DataType.INT64, most.length), ReduceOp.MAX)
                .labelled("memory")
                .patiently());
        int[] chosen = new int[6];
        if (world.rank() == 0) {
            StepLimits limits = choose.apply(
                    new Needs(most[0], most[1], most[2], most[5]), new MemoryBudget(-most[3], most[4], memory.onGpu()));
            chosen = new int[] {
                limits.tokens(),
                limits.sequences(),
                limits.context(),
                limits.pages(),
                limits.seats().count(),
                limits.seats().ringPages()
            };
        }
        world.run(Call.broadcast(Buffer.of(chosen), 0).labelled("limits"));
        return new StepLimits(chosen[0], chosen[1], chosen[2], chosen[3], new Seats(chosen[4], chosen[5]));
    }

    @Override
    public @Nullable Leader compile(
            Network network, Sharding sharding, Backend backend, int paddingToken, Compiler compiler) {
        Rank rank = Job.join(world, options, sharding, paddingToken);
        Profiler.global()
                .setRank(
                        world.backend(),
                        world.rank(),
                        world.size(),
                        Stream.of(world, rank.contextGroup(), rank.tensorGroup())
                                .map(this::forTraces)
                                .toList());
        int threads = options.threads().orElse(Math.max(1, WorkerPool.defaultThreads() / onCores));
        member = new Member(
                rank,
                compiler.compile(
                        backend.forRank(indexOnHost, true), sharding.part(network, world.rank()), rank, threads));
        // The batch decides which rank computes a token, so all must round alike.
        Agreement.require(gather(member.program().kernels()).stream()
                .map(kernels -> Map.of("isa", kernels))
                .toList());
        member.connect();
        return world.rank() == 0 ? new Leader(member, network.vocabulary(), () -> {}) : null;
    }

    @Override
    public void follow() {
        try (Member own = requireNonNull(member)) {
            own.follow();
        }
    }

    @Override
    public void abandon(Throwable failure) {
        world.abort(Failures.reason(failure));
        if (member != null) {
            member.close();
        }
        world.close();
    }

    private List<String> gather(String text) {
        byte[] own = text.getBytes(UTF_8);
        int[] lengths = new int[world.size()];
        world.run(Call.allGatherFlat(Buffer.of(lengths), Buffer.of(own.length))
                .labelled("start")
                .patiently());
        List<byte[]> all = Arrays.stream(lengths).mapToObj(byte[]::new).toList();
        world.run(Call.allGather(all.stream().map(MpiJob::buffer).toList(), buffer(own))
                .labelled("start"));
        return all.stream().map(bytes -> new String(bytes, UTF_8)).toList();
    }

    private static Buffer buffer(byte[] bytes) {
        return Buffer.of(MemorySegment.ofArray(bytes), DataType.INT8, bytes.length);
    }

    private static String allowedCpus() {
        try {
            return Files.readAllLines(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1).stream()
                    .filter(line -> line.startsWith("Cpus_allowed_list"))
                    .findFirst()
                    .orElse("");
        } catch (IOException notLinux) {
            return "";
        }
    }

    private Map<String, Object> forTraces(ProcessGroup group) {
        return Map.of(
                "pg_name",
                group.name(),
                "pg_desc",
                group.name(),
                "backend_config",
                "cpu:" + world.backend() + (options.device().equals("cpu") ? "" : ",cuda:nccl"),
                "pg_size",
                group.size(),
                "ranks",
                group.ranks());
    }
}
