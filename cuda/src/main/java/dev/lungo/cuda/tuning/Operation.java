package dev.lungo.cuda.tuning;

import dev.lungo.cuda.work.StepShape;
import dev.lungo.runtime.plans.Problem;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A product or an attention of one type and size, which many layers share. Its plan depends on the step. */
public interface Operation<A> {
    /** Of its keys in the plan cache. */
    String family();

    Problem<Plan<A>> problem(StepShape shape);

    /** A step for each of its keys. */
    Stream<StepShape> possibleSteps();

    /** Whether the step's key is worth tuning before any request has met it. */
    boolean isUsual(StepShape shape);

    /** The powers of two from {@code least} to the first that is at least {@code most}. */
    static IntStream buckets(int least, int most) {
        return IntStream.iterate(least, bucket -> bucket <= StepShape.bucket(most), bucket -> 2 * bucket);
    }
}
