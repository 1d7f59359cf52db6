package dev.lungo.runtime.collectives;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Has ranks compare their calls on a side channel, so that a mismatch is an error on all of them before data moves. */
public final class CheckedGroup implements ProcessGroup {
    private final DirectGroup real;
    private final CheckLevel level;

    /** The calls that the latest step has yet to issue. Guarded by the endpoint's lock. */
    private final Deque<Call> announced = new ArrayDeque<>();

    private CheckedGroup(DirectGroup real, CheckLevel level) {
        this.real = real;
        this.level = level;
    }

    /** Every rank must choose the same level. */
    public static CheckedGroup of(ProcessGroup group, CheckLevel level) {
        return new CheckedGroup(
                switch (group) {
                    case DirectGroup direct -> direct;
                    case CheckedGroup checked -> checked.real;
                },
                level);
    }

    public ProcessGroup real() {
        return real;
    }

    public CheckLevel level() {
        return level;
    }

    /**
     * At the level STEP, waits until all ranks have announced their next collectives and these agree. This rank must
     * then issue such calls, in that order. At other levels it does nothing.
     *
     * @throws CollectiveException if they do not, or a rank does not arrive
     */
    public void checkStep(List<Call> calls) {
        if (level != CheckLevel.STEP) {
            return;
        }
        List<Call> collectives = new ArrayList<>(calls);
        collectives.removeIf(call -> !call.operation().isCollective());
        real.endpoint
                .locked(() -> {
                    requireAnnounced("another step", null);
                    announced.addAll(collectives);
                    return real.checkStep(collectives);
                })
                .await();
    }

    @Override
    public Work issue(Call call) {
        return real.endpoint
                .locked(() -> {
                    if (call.operation().isCollective()) {
                        requireAnnounced(call, call);
                    }
                    return real.issue(call, level == CheckLevel.STRICT);
                })
                .launched();
    }

    private void requireAnnounced(Object actual, @Nullable Call call) {
        Call expected = announced.poll();
        if (expected != null && (call == null || !expected.signature.matches(call.signature))) {
            real.abort("it announced %s as collective %d, but went on with %s"
                    .formatted(expected, sequenceNumber(), actual));
        }
    }

    @Override
    public CheckedGroup split(String name, int colour) {
        return new CheckedGroup(real.split(name, colour, this), level);
    }

    @Override
    public String name() {
        return real.name();
    }

    @Override
    public String backend() {
        return real.backend();
    }

    @Override
    public int rank() {
        return real.rank();
    }

    @Override
    public int size() {
        return real.size();
    }

    @Override
    public List<Integer> ranks() {
        return real.ranks();
    }

    @Override
    public long sequenceNumber() {
        return real.sequenceNumber();
    }

    @Override
    public Duration timeout() {
        return real.timeout();
    }

    @Override
    public void setTimeout(Duration timeout) {
        real.setTimeout(timeout);
    }

    @Override
    public void abort(String reason) {
        real.abort(reason);
    }

    @Override
    public Health health() {
        return real.health();
    }

    @Override
    public Path dump(boolean unfinishedOnly) {
        return real.dump(unfinishedOnly);
    }

    @Override
    public void close() {
        real.close();
    }
}
