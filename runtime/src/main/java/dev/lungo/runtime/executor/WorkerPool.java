package dev.lungo.runtime.executor;

import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.Recording;
import dev.lungo.runtime.recording.ThreadLog;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Resident threads that run both an executor's tasks and its thunks' parallel loops. A thread that waits for a loop
 * or a run works meanwhile, so loops may nest and a pool of any size makes progress. Workers are daemons; they spin
 * for a moment after their last work and then park.
 */
public final class WorkerPool implements Executor, AutoCloseable {
    static final int MAX_THREADS = 4096;

    private static final AtomicInteger POOLS = new AtomicInteger();

    /** The body of a parallel loop. Chunks must not wait for each other: one thread may run them all. */
    @FunctionalInterface
    public interface Loop {
        /** @param lane below the pool's size, and used by no other chunk of this loop until this call returns */
        void run(int chunk, int lane);
    }

    private final Worker[] workers;
    private final LoopBoard board;
    private final TaskQueue tasks = new TaskQueue();

    /** @param threads counts the calling thread, so 1 starts none */
    public WorkerPool(int threads) {
        this(threads, Runtime.getRuntime().availableProcessors());
    }

    WorkerPool(int threads, int cpus) {
        if (threads < 1 || threads > MAX_THREADS) {
            throw new IllegalArgumentException(
                    "A pool cannot have %d threads. Choose from 1 to %d.".formatted(threads, MAX_THREADS));
        }
        board = new LoopBoard(threads, cpus);
        workers = new Worker[threads - 1];
        int poolNumber = POOLS.incrementAndGet();
        for (int i = 0; i < workers.length; i++) {
            workers[i] = new Worker(poolNumber, i + 1);
        }
        try {
            for (Worker worker : workers) {
                worker.start();
            }
        } catch (OutOfMemoryError noMoreThreads) {
            close();
            throw noMoreThreads;
        }
    }

    /**
     * How many threads can really compute at once: the least of the JVM's processor count, the physical cores that
     * this process may run on, and its cgroup's CPU quota rounded down. At least 1.
     */
    public static int defaultThreads() {
        return CpuCount.of(Path.of("/"), Runtime.getRuntime().availableProcessors());
    }

    /** The most that a pool may have. A later version may allow more. */
    public static int maxThreads() {
        return MAX_THREADS;
    }

    /** The number of threads, the calling one included. */
    public int size() {
        return workers.length + 1;
    }

    /**
     * Runs chunks 0 to {@code chunks - 1}, handed out in ascending order, and returns when all have ended. The caller
     * takes part and waits only for chunks that others have claimed. Allocates nothing. If a chunk throws, chunks not
     * yet started are skipped, and the exception is thrown here after the running ones have ended.
     */
    public void parallelFor(int chunks, Loop body) {
        if (chunks <= 1 || workers.length == 0) {
            runInline(chunks, body);
        } else {
            board.run(chunks, Objects.requireNonNull(body, "body"), lane());
        }
    }

    /** Queues a task for a worker. A pool of one thread has no worker and runs it at once. */
    @Override
    public void execute(Runnable task) {
        if (workers.length == 0) {
            tasks.requireOpen();
            task.run();
        } else {
            tasks.add(task);
            wakeForTask();
        }
    }

    /** Lets queued tasks finish and joins the workers. Later tasks are rejected; later loops run on their caller. */
    @Override
    public void close() {
        tasks.close();
        for (Worker worker : workers) {
            worker.idle.wake();
        }
        if (lane() != 0) {
            return; // Another worker may be waiting for the very chunk that called this.
        }
        boolean interrupted = false;
        for (Worker worker : workers) {
            while (worker.isAlive()) {
                try {
                    worker.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    static void runInline(int chunks, Loop body) {
        if (chunks < 0) {
            throw new IllegalArgumentException("A loop cannot have %d chunks. Pass 0 or more.".formatted(chunks));
        }
        ThreadLog log = chunks == 0 ? null : Recorder.GLOBAL.poolLog();
        int launch = log == null ? Recording.NONE : log.launch();
        if (log != null) {
            log.beginOwnKernel(launch);
        }
        try {
            for (int chunk = 0; chunk < chunks; chunk++) {
                body.run(chunk, 0);
            }
        } finally {
            if (log != null) {
                log.endOwnKernel(launch);
            }
        }
    }

    void await(Wait wait) {
        board.await(wait, lane());
    }

    TaskQueue tasks() {
        return tasks;
    }

    private int lane() {
        return Thread.currentThread() instanceof Worker worker && worker.pool() == this ? worker.lane : 0;
    }

    private void wakeForTask() {
        Sleepers sleepers = board.sleepers();
        for (int i = 0; i < workers.length && sleepers.count() > 0; i++) {
            Worker worker = workers[i];
            // A worker that sleeps inside a task or a chunk takes no other task.
            if (worker.idle.isAsleep() && sleepers.wake(worker.lane)) {
                return;
            }
        }
    }

    private final class Worker extends Thread {
        private final int lane;

        private final Wait idle = new Wait() {
            @Override
            boolean isOver() {
                return tasks.isClosed() && tasks.isEmpty();
            }

            @Override
            boolean hasTask() {
                return !tasks.isEmpty();
            }

            @Override
            boolean runTask() {
                Runnable task = hasTask() ? tasks.poll() : null;
                if (task == null) {
                    return false;
                }
                if (hasTask()) {
                    wakeForTask();
                }
                board.countWorkerInTask(1);
                try {
                    task.run();
                } catch (Throwable thrown) {
                    Log.warn("A task of the worker pool threw.", thrown);
                }
                board.countWorkerInTask(-1);
                boolean _ = Thread.interrupted(); // One task's interrupt must not reach the next.
                return true;
            }
        };

        Worker(int poolNumber, int lane) {
            super(null, null, "lungo-worker-" + poolNumber + "-" + lane, 0, false);
            this.lane = lane;
            setDaemon(true);
        }

        WorkerPool pool() {
            return WorkerPool.this;
        }

        @Override
        public void run() {
            board.await(idle, lane);
        }
    }
}
