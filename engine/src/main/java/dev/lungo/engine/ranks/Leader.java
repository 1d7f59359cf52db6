package dev.lungo.engine.ranks;

import dev.lungo.LungoException;
import dev.lungo.graph.backend.PlanSearch;
import dev.lungo.graph.backend.Program;
import dev.lungo.graph.backend.StepBuffer;
import dev.lungo.graph.backend.StepLayout;
import dev.lungo.graph.backend.TuningScope;
import dev.lungo.graph.parallel.Rank;
import dev.lungo.graph.parallel.Sharding;
import dev.lungo.graph.parallel.ShareCounts;
import dev.lungo.runtime.collectives.CheckedGroup;
import dev.lungo.runtime.collectives.Health;
import dev.lungo.runtime.plans.Plans;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All ranks as one program, on rank 0. After a failure it is broken for good, since the ranks' caches may differ. */
public final class Leader implements Program {
    private static final long WATCH_NANOS = 500_000_000;

    private final Member own;
    private final Program program;
    private final Runnable endOthers;
    private final StepBuffer step;
    private volatile @Nullable LungoException failure;

    /** @param endOthers waits for the ranks in this JVM, and closes them */
    Leader(Member own, int vocabulary, Runnable endOthers) {
        this.own = own;
        this.endOthers = endOthers;
        program = own.program();
        StepLayout layout = new StepLayout(program.step().limits());
        step = new StepBuffer(layout, Arena.ofAuto().allocate(layout.bytes(), Integer.BYTES), vocabulary);
    }

    public Sharding sharding() {
        return own.rank().sharding();
    }

    public ShareCounts counts() {
        return own.rank().counts();
    }

    /** Of the groups that rank 0 is in. */
    public List<Health> health() {
        Rank rank = own.rank();
        return Stream.of(rank.world(), rank.contextGroup(), rank.tensorGroup())
                .filter(group -> group.size() > 1)
                .map(CheckedGroup::health)
                .toList();
    }

    @Override
    public StepBuffer step() {
        return step;
    }

    @Override
    public void run() {
        order(new Command(Command.Kind.STEP, step.encode()));
    }

    @Override
    public void poison(int page) {
        order(new Command(Command.Kind.POISON, new int[] {page}));
    }

    @Override
    public void poisonSeat(int seat) {
        order(new Command(Command.Kind.POISON_SEAT, new int[] {seat}));
    }

    @Override
    public void copySeat(int from, int to, int length) {
        order(new Command(Command.Kind.COPY_SEAT, new int[] {from, to, length}));
    }

    private void order(Command command) {
        try {
            command.send(own.rank().world());
            command.runOn(program);
        } catch (RuntimeException | Error e) {
            failure = own.fail(e);
            throw failure;
        }
    }

    /** Between steps rank 0 waits for nobody, so no call would time out. */
    @Override
    public long watch() {
        CheckedGroup world = own.rank().world();
        for (Health.Member member : world.health().members()) {
            if (member.state() == Health.State.FAILED || member.silence().compareTo(world.timeout()) > 0) {
                world.abort("rank %d (process %d on %s) has been silent for %d ms: it is stopped, dead or cut off"
                        .formatted(
                                member.rank(),
                                member.pid(),
                                member.host(),
                                member.silence().toMillis()));
                order(new Command(Command.Kind.STOP, new int[0]));
            }
        }
        return WATCH_NANOS;
    }

    @Override
    public boolean isBroken() {
        return failure != null;
    }

    @Override
    public void readLogits(int sampledRow, float[] into) {
        program.readLogits(sampledRow, into);
    }

    @Override
    public int mostLikeliest() {
        return program.mostLikeliest();
    }

    @Override
    public void readLikeliest(int sampledRow, int vocabulary, int count, int[] tokens, float[] logits) {
        program.readLikeliest(sampledRow, vocabulary, count, tokens, logits);
    }

    @Override
    public Plans plans() {
        return program.plans();
    }

    @Override
    public List<PlanSearch> searches(TuningScope scope) {
        return program.searches(scope);
    }

    @Override
    public String kernels() {
        return program.kernels();
    }

    @Override
    public int threads() {
        return program.threads();
    }

    @Override
    public String hardware() {
        return "%d ranks of %s, over %s: %s"
                .formatted(
                        sharding().ranks(),
                        program.hardware(),
                        own.rank().world().backend(),
                        sharding());
    }

    @Override
    public String describe() {
        return program.describe();
    }

    @Override
    public void close() {
        try {
            order(new Command(Command.Kind.STOP, new int[0]));
        } catch (LungoException told) {
            // The other ranks have heard of the failure, which ends them too.
        }
        System.getLogger("dev.lungo")
                .log(
                        System.Logger.Level.DEBUG,
                        () -> "The context ranks had %s tokens, and %d rows of padding."
                                .formatted(counts().tokens(), counts().padding()));
        endOthers.run();
        own.close();
    }
}
