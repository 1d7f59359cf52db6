package dev.lungo.runtime.executor;

import java.util.List;

/** Stands in for a thunk in a debugging mode. The graph and the scheduling flags still come from the original. */
abstract class WrappedThunk implements Thunk {
    final Thunk original;

    WrappedThunk(Thunk original) {
        this.original = original;
    }

    @Override
    public final String name() {
        return original.name();
    }

    @Override
    public final String kind() {
        return original.kind();
    }

    @Override
    public final List<BufferUse> bufferUses() {
        return original.bufferUses();
    }
}
