package dev.lungo.runtime.executor;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checking mode: executes a thunk in a {@link Sandbox}, and judges what it did there once it has ended. */
final class CheckedThunk extends WrappedThunk {
    CheckedThunk(Thunk original) {
        super(original);
    }

    @Override
    public Completion execute(RunContext context) {
        Sandbox sandbox = new Sandbox(context, bufferUses());
        Completion inner;
        try {
            inner = Objects.requireNonNull(original.execute(sandbox), Frame.RETURNED_NULL);
        } catch (Throwable thrown) {
            inner = Completion.failed(thrown);
        }
        Completion outer = Completion.pending();
        inner.whenDone(failure -> outer.end(judge(sandbox, failure)));
        return outer;
    }

    private static @Nullable Throwable judge(Sandbox sandbox, @Nullable Throwable failure) {
        try (sandbox) {
            if (failure == null) {
                sandbox.verifyAndCopyBack();
            }
            return failure;
        } catch (Throwable violation) {
            return failure != null ? failure : violation;
        }
    }
}
