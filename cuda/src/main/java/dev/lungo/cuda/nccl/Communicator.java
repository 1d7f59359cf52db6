package dev.lungo.cuda.nccl;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.runtime.collectives.Buffer;
import dev.lungo.runtime.collectives.Call;
import dev.lungo.runtime.collectives.DataType;
import dev.lungo.runtime.collectives.ProcessGroup;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;

/**
 * The life of one of NCCL's communicators. Making and ending one wait for other ranks without a deadline, so each happens
 * on a thread that can be left behind.
 */
final class Communicator {
    /** For a call that is under way. One that takes longer is waiting for a peer, and only the abort can end it. */
    private static final Duration CALL_PATIENCE = Duration.ofSeconds(1);

    private static final Duration END_PATIENCE = Duration.ofSeconds(5);

    private final Nccl nccl;
    private final Context context;
    private final long handle;

    /** Ending frees the handle. */
    private final ReentrantLock inUse = new ReentrantLock();

    private final AtomicBoolean ending = new AtomicBoolean();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private Communicator(Nccl nccl, Context context, long handle) {
        this.nccl = nccl;
        this.context = context;
        this.handle = handle;
    }

    /** A collective of the group, whose own transport carries the id. */
    static Communicator open(Nccl nccl, Context owners, ProcessGroup group) {
        MemorySegment id = Arena.ofAuto().allocate(NcclHeader.NCCL_UNIQUE_ID_BYTES, 8);
        if (group.rank() == 0) {
            nccl.call(NcclFunction.ncclGetUniqueId, id.address());
        }
        group.run(Call.broadcast(Buffer.of(id, DataType.INT8, id.byteSize()), 0).labelled("NCCL's id"));
        // NCCL would not say who is missing.
        group.run(Call.monitoredBarrier().labelled("before NCCL starts"));

        Context context = owners.again();
        CompletableFuture<Communicator> opened = new CompletableFuture<>();
        inBackground(() -> {
            try {
                context.enter();
                long handle = nccl.query(NcclFunction.ncclCommInitRank, group.size(), id.address(), group.rank());
                Reference.reachabilityFence(id);
                Communicator made = new Communicator(nccl, context, handle);
                if (!opened.complete(made)) {
                    made.abort();
                }
            } catch (RuntimeException e) {
                context.close();
                opened.completeExceptionally(e);
            }
        });
        try {
            return opened.orTimeout(group.timeout().toNanos(), TimeUnit.NANOSECONDS)
                    .join();
        } catch (CompletionException e) {
            throw new CudaException(
                    e.getCause() instanceof CudaException cause
                            ? String.valueOf(cause.getMessage())
                            : "NCCL did not connect the ranks of group %s within %d ms. NCCL_DEBUG=INFO shows what it waits for."
                                    .formatted(group.name(), group.timeout().toMillis()),
                    e);
        }
    }

    /** Lends the handle. */
    void use(LongConsumer calls) {
        inUse.lock();
        try {
            if (ending.get()) {
                throw new CudaException("NCCL's communicator has been aborted or closed.");
            }
            calls.accept(handle);
        } finally {
            inUse.unlock();
        }
    }

    void abort() {
        end(NcclFunction.ncclCommAbort);
    }

    /** NCCL waits for the end of every graph that holds one of its calls, so close those first. */
    void close() {
        end(NcclFunction.ncclCommDestroy);
        ended.completeOnTimeout(null, END_PATIENCE.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    private void end(NcclFunction function) {
        if (ending.getAndSet(true)) {
            return;
        }
        inBackground(() -> {
            try (context) {
                if (inUse.tryLock(CALL_PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
                    inUse.unlock();
                }
                try {
                    context.enter();
                } catch (CudaException faulted) {
                    // NCCL's threads and sockets must end even so.
                }
                nccl.call(function, handle);
            } catch (CudaException | InterruptedException e) {
                System.getLogger("dev.lungo.cuda").log(System.Logger.Level.WARNING, e.getMessage());
            } finally {
                ended.complete(null);
            }
        });
    }

    private static void inBackground(Runnable work) {
        Thread.ofPlatform().name("lungo-nccl").daemon().start(work);
    }
}
