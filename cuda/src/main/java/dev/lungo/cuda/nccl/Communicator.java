package dev.lungo.cuda.nccl;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.lungo.cuda.driver.Context;
import dev.lungo.cuda.driver.GpuUse;
import dev.lungo.cuda.link.CudaException;
import dev.lungo.cuda.link.Log;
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
    /** NCCL searches the topology recursively, which can take over 2 MB. */
    private static final long STACK_BYTES = 16 << 20;

    /** Aborted kernels let their peers' kernels end with wrong rows, so the peers must have heard of the failure. */
    private static final Duration NOTICE = Duration.ofMillis(200);

    /** For a call that is under way. One that takes longer is waiting for a peer. */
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
        Nccl.prepareEnvironment();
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

                Communicator made = new Communicator(nccl, context, handle);
                if (!opened.complete(made)) {
                    made.abort();
                }
            } catch (RuntimeException e) {
                context.close();
                opened.completeExceptionally(e);
            } finally {
                Reference.reachabilityFence(id);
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

    /** Throws after an abort too, which ends kernels with wrong results. */
    void requireSound() {
        use(_ -> requireNoError());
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
            try (GpuUse _ = GpuUse.begin();
                    context) {
                try {
                    context.enter();
                } catch (CudaException faulted) {
                    // NCCL's threads and sockets must end even so.
                }
                if (function == NcclFunction.ncclCommAbort) {
                    prepareAbort();
                }
                nccl.call(function, handle);
            } catch (CudaException | InterruptedException e) {
                warn(e);
            } finally {
                ended.complete(null);
            }
        });
    }

    /** No thread may be inside NCCL during an abort. Revoking frees nothing, and brings such a thread out. */
    private void prepareAbort() throws InterruptedException {
        Thread.sleep(NOTICE);
        try {
            requireNoError();
        } catch (CudaException cause) {
            warn(cause);
        }
        if (!inUse.tryLock(CALL_PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
            try {
                nccl.call(NcclFunction.ncclCommRevoke, handle, NcclHeader.NCCL_REVOKE_DEFAULT);
            } catch (CudaException e) {
                warn(e);
            }
            inUse.lock();
        }
        inUse.unlock();
    }

    private void requireNoError() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(JAVA_INT);
            nccl.call(NcclFunction.ncclCommGetAsyncError, handle, status.address());
            nccl.check(NcclFunction.ncclCommGetAsyncError, status.get(JAVA_INT, 0));
        }
    }

    private static void warn(Exception e) {
        Log.warn(String.valueOf(e.getMessage()));
    }

    private static void inBackground(Runnable work) {
        Thread.ofPlatform().name("lungo-nccl").stackSize(STACK_BYTES).daemon().start(work);
    }
}
