package dev.lungo.cpu.program;

import dev.lungo.cpu.kernel.StepView;
import dev.lungo.runtime.executor.BufferUse;
import dev.lungo.runtime.executor.RunContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thunk's declared ranges, and where they lie in the current run. A thunk reaches memory in no other way. */
final class Operands {
    private final List<BufferUse> uses = new ArrayList<>();
    private final long[] addresses;
    private final StepView step;
    private final int firstOutput;
    private final int workspaceIndex;
    private final int cacheIndex;

    Operands(
            StepView step,
            BufferUse stepUse,
            List<BufferUse> inputs,
            List<BufferUse> outputs,
            @Nullable BufferUse workspace,
            @Nullable BufferUse cache) {
        this.step = step;
        uses.add(stepUse);
        uses.addAll(inputs);
        firstOutput = uses.size();
        uses.addAll(outputs);
        workspaceIndex = add(workspace);
        cacheIndex = add(cache);
        addresses = new long[uses.size()];
    }

    List<BufferUse> uses() {
        return Collections.unmodifiableList(uses);
    }

    void resolve(RunContext context) {
        for (int i = 0; i < addresses.length; i++) {
            addresses[i] = context.address(uses.get(i));
        }
        step.pointAt(addresses[0]);
    }

    StepView step() {
        return step;
    }

    long input(int index) {
        return addresses[1 + index];
    }

    long output(int index) {
        return addresses[firstOutput + index];
    }

    /** Zero if the thunk asked for none. */
    long workspace() {
        return workspaceIndex < 0 ? 0 : addresses[workspaceIndex];
    }

    long cache() {
        return addresses[cacheIndex];
    }

    private int add(@Nullable BufferUse use) {
        if (use == null) {
            return -1;
        }
        uses.add(use);
        return uses.size() - 1;
    }
}
