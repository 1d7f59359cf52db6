package dev.lungo.runtime.executor;

import java.util.Locale;
import java.util.Objects;

/** Blocking debug mode: waits for a thunk to end and logs how long it took. */
final class AwaitedThunk extends WrappedThunk {
    AwaitedThunk(Thunk original) {
        super(original);
    }

    @Override
    public Completion execute(RunContext context) {
        long start = System.nanoTime();
        Completion completion = Objects.requireNonNull(original.execute(context), Frame.RETURNED_NULL);
        new RunWait(context.run(), completion).await(context.runId(), RunOptions.defaults());
        double micros = (double) (System.nanoTime() - start) / 1e3;
        Log.LOGGER.log(
                System.Logger.Level.INFO,
                String.format(Locale.ROOT, "Thunk %s (%s) took %.1f us", name(), kind(), micros));
        return completion;
    }
}
