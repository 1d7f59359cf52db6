package dev.lungo.cuda.ranks;

import dev.lungo.cuda.driver.GpuStream;
import dev.lungo.cuda.nccl.NcclLink;
import dev.lungo.cuda.work.Region;
import dev.lungo.cuda.work.StepShape;
import dev.lungo.cuda.work.Work;
import dev.lungo.graph.ir.Rows;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.ReduceOp;
import org.jspecify.annotations.Nullable;

/** A node's rows on their way between ranks. Its sizes follow from a step's shape alone, so a graph can hold it. */
interface Transfer {
    /** Null if no rank of its group has rows for it. */
    @Nullable
    Call call(StepShape shape);

    void pack(GpuStream stream, StepShape shape);

    default void unpack(GpuStream stream, StepShape shape) {}

    /** The ranks' sum, made in place in the output. */
    record Sum(Rows rows, Work copy, Region output) implements Transfer {
        @Override
        public @Nullable Call call(StepShape shape) {
            int count = shape.count(rows);
            return count == 0
                    ? null
                    : Call.allReduce(
                            NcclLink.buffer(output.address(), DataType.FLOAT32, count, output.stride()), ReduceOp.SUM);
        }

        @Override
        public void pack(GpuStream stream, StepShape shape) {
            copy.repeat(stream, shape);
        }
    }
}
