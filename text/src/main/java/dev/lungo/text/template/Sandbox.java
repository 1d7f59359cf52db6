package dev.lungo.text.template;

import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The limits of one parse or rendering, and the thread that it runs on. A thread of its own makes the depth limit safe
 * whatever stack the caller has left, and lets every operation find its budget. Errors end the whole run, so {@link
 * #enter} needs no {@code finally}.
 */
final class Sandbox extends Thread {
    static final int MAX_SOURCE_CHARS = 1_000_000;
    static final int MAX_TEXT_CHARS = 16_000_000;
    static final int MAX_RANGE = 100_000;
    static final int MAX_INTEGER_BITS = 4_096;
    private static final int MAX_DEPTH = 2_000;
    private static final long BASE_STEPS = 50_000_000;
    private static final int STEPS_PER_INPUT_BYTE = 50;
    private static final long MAX_STEPS = 250_000_000;
    private static final long MAX_INPUT_BYTES = 64L << 20;
    private static final long BASE_BYTES = 96L << 20;
    private static final int BYTES_PER_INPUT_BYTE = 8;

    /** What keeping one small value costs. Small values are free until a container keeps them. */
    private static final int SLOT_BYTES = 128;

    /** 16 KB for each level of depth. Only the pages that are touched take memory. */
    private static final long STACK_BYTES = 32L << 20;

    // The counters belong to this thread alone; join() publishes the outcome.
    private final Supplier<?> work;
    private long steps;
    private long maxSteps = BASE_STEPS;
    private long bytes;
    private long maxBytes = MAX_INPUT_BYTES;
    private int depth;
    private int line;
    private @Nullable Object result;
    private @Nullable Throwable failure;

    private Sandbox(Supplier<?> work) {
        super(null, null, "lungo-template", STACK_BYTES, false);
        this.work = work;
    }

    @SuppressWarnings("unchecked") // the result is what work returned
    static <T> T run(Supplier<T> work) {
        Sandbox sandbox = new Sandbox(work);
        sandbox.setDaemon(true);
        sandbox.start();
        sandbox.await();
        if (sandbox.failure instanceof RuntimeException e) {
            throw e;
        } else if (sandbox.failure instanceof Error e) {
            throw e;
        }
        return (T) Objects.requireNonNull(sandbox.result);
    }

    @Override
    public void run() {
        try {
            result = work.get();
        } catch (RuntimeException | Error e) {
            failure = e;
        }
    }

    /** The step limit bounds the wait, so an interrupt is left for the caller to act on. */
    private void await() {
        boolean interrupted = false;
        while (true) {
            try {
                join();
                break;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static Sandbox current() {
        return (Sandbox) Thread.currentThread();
    }

    /** A long chat earns more than a short one, on which a runaway template is stopped early. */
    static void inputIsRead() {
        Sandbox sandbox = current();
        sandbox.maxBytes = BASE_BYTES + BYTES_PER_INPUT_BYTE * sandbox.bytes;
        sandbox.maxSteps = Math.min(MAX_STEPS, BASE_STEPS + STEPS_PER_INPUT_BYTE * sandbox.bytes);
        sandbox.bytes = 0;
    }

    /** One step, and one level deeper. */
    static void enter() {
        if (++current().depth > MAX_DEPTH) {
            throw exceeded("it nests or recurses deeper than", MAX_DEPTH, "levels");
        }
        spend(1);
    }

    static void leave() {
        current().depth--;
    }

    static void spend(long steps) {
        Sandbox sandbox = current();
        sandbox.steps += steps;
        if (sandbox.steps > sandbox.maxSteps) {
            throw exceeded("it takes more than", sandbox.maxSteps, "steps");
        }
    }

    /** Pays for a fast pass over characters, such as a search or a comparison. */
    static void scan(long chars) {
        spend(chars >> 3);
    }

    /** Counts everything ever built, which is never less than what is still held. */
    static void allocate(long bytes) {
        Sandbox sandbox = current();
        sandbox.bytes += bytes;
        if (sandbox.bytes > sandbox.maxBytes) {
            String what = sandbox.line == 0 ? "its input takes more than" : "its values take more than";
            throw exceeded(what, sandbox.maxBytes >> 20, "MB");
        }
    }

    static void allocateSlots(long count) {
        allocate(count * SLOT_BYTES);
    }

    static void checkTextLength(long chars) {
        if (chars > MAX_TEXT_CHARS) {
            throw exceeded("a text is longer than", MAX_TEXT_CHARS, "characters");
        }
    }

    static TemplateException exceeded(String what, long limit, String unit) {
        return TemplateException.failure(String.format(Locale.ROOT, "%s the limit of %,d %s", what, limit, unit));
    }

    static int line() {
        return Thread.currentThread() instanceof Sandbox sandbox ? sandbox.line : 0;
    }

    static void atLine(int line) {
        current().line = line;
    }
}
