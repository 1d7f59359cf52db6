package dev.lungo.runtime.profiler;

import static java.util.Objects.requireNonNull;

import dev.lungo.runtime.recording.Kind;
import dev.lungo.runtime.recording.Recorder;
import dev.lungo.runtime.recording.ThreadLog;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Records the host's operations and the devices' work on one timeline, and writes traces that Perfetto and Holistic
 * Trace Analysis load. There is one in a process. Between captures a span costs one test of a flag.
 *
 * {@snippet :
 * Capture capture = Profiler.global().request(CaptureRequest.parse("ACTIVITIES_DURATION_SECS=2"));
 * capture.await(Duration.ofMinutes(1));
 * System.out.println(capture);
 * }
 */
public final class Profiler {
    /** Undoes what gave it. */
    public interface Registration extends AutoCloseable {
        @Override
        void close();
    }

    private static final Profiler GLOBAL = new Profiler(Recorder.GLOBAL, Clock.SYSTEM, true);
    private static final int STACK_FRAMES = 32;

    /** Held while devices are called and traces written. Neither a step nor a span ever takes it. */
    final Object lock = new Object();

    private final Recorder recorder;
    private final Clock clock;
    /** Null in a test, which ticks by itself. */
    private final @Nullable Ticker ticker;

    private final AtomicLong steps = new AtomicLong();
    private final AtomicLong requests = new AtomicLong();
    private final List<Device> devices = new CopyOnWriteArrayList<>();
    private final List<ChildProfiler> children = new CopyOnWriteArrayList<>();
    private final List<RequestWatcher> watchers = new CopyOnWriteArrayList<>();
    private final Set<Activity> openActivities = ConcurrentHashMap.newKeySet();
    private final Labels labels = new Labels();
    private volatile @Nullable Driver current;
    private @Nullable Thread shutdownHook;

    Profiler(Recorder recorder, Clock clock, boolean live) {
        this.recorder = recorder;
        this.clock = clock;
        ticker = live ? new Ticker(this::tick) : null;
        if (live) {
            children.add(new JvmProfiler());
        }
    }

    public static Profiler global() {
        return GLOBAL;
    }

    public boolean isRecording() {
        return recorder.isOn();
    }

    /** Begins an operation, which this thread must close. Launches within it are linked to it. */
    public Span operation(String name) {
        ThreadLog log = recorder.log();
        return log == null ? ThreadSpan.UNRECORDED : begin(log, Kind.OPERATION, name);
    }

    /** The same for a label, which is also drawn over the work that is launched within it. */
    public Span annotation(String name) {
        ThreadLog log = recorder.log();
        return log == null ? ThreadSpan.UNRECORDED : begin(log, Kind.ANNOTATION, name);
    }

    public void instant(String name) {
        ThreadLog log = recorder.log();
        if (log != null) {
            begin(log, Kind.INSTANT, name).close();
        }
    }

    /**
     * Begins something long that may overlap its like, such as a request, on lanes named after {@code track}. Any thread
     * may close it, and one must: it is kept until then, so that a capture which starts meanwhile shows it too.
     */
    public Span activity(String track, String name) {
        Activity activity = new Activity(this, track, name);
        openActivities.add(activity);
        return activity;
    }

    /** Begins the next iteration, counted from 0, which this thread must close. It never waits. */
    public Span step() {
        long iteration = steps.getAndIncrement();
        Driver driver = current;
        if (driver == null) {
            return ThreadSpan.UNRECORDED;
        }
        if (driver.step(iteration)) {
            wake();
        }
        Span span =
                isRecording() ? annotation("ProfilerStep#".concat(Long.toString(iteration))) : ThreadSpan.UNRECORDED;
        if (span.isRecorded() && driver.session.request().isOn(RequestKey.PROFILE_PROFILE_MEMORY)) {
            span.put(
                    "heap bytes",
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        }
        return span;
    }

    /** Asks for a capture by time or by iteration. The reply has its status, or the reason for which it is refused. */
    public Capture request(CaptureRequest request) {
        long id = requests.incrementAndGet();
        try {
            // Asked first without the lock, which is held for as long as a trace is being written.
            requireFree();
            synchronized (lock) {
                requireFree();
                return accept(request, id);
            }
        } catch (IllegalStateException | UncheckedIOException refusal) {
            return new Capture(id, refusal.getMessage());
        }
    }

    /**
     * Gets a capture ready for its caller to start, and abandons any that was requested. The request's keys for times,
     * iterations and the file are not used.
     *
     * @throws IllegalStateException if another such capture has not been closed
     */
    public DirectCapture configure(CaptureRequest request) {
        synchronized (lock) {
            if (current instanceof OnDemand onDemand) {
                onDemand.abandon("The program began a capture of its own.");
            }
            requireFree();
            DirectCapture.Control control = new DirectCapture.Control(this, new Session(this, request));
            control.session.window.warmUp();
            control.session.prepare(OptionalLong.empty());
            install(control);
            return new DirectCapture(control);
        }
    }

    /**
     * Takes the file's text as a request whenever it is written from now on, and stops that capture if it is deleted.
     * Traces go into {@code outputFolder} and nowhere else, and so does the reply, as {@code NAME.PID.status}.
     */
    public Registration watch(Path requestFile, Path outputFolder) {
        Registration registration = register(watchers, new RequestWatcher(this, requestFile, outputFolder));
        startTicks();
        return registration;
    }

    /** Takes part in captures from now on, a running one included. It waits while a trace is being written. */
    public Registration register(Device device) {
        synchronized (lock) {
            Registration registration = register(devices, device);
            Driver driver = current;
            if (driver != null) {
                driver.session.admit(device);
            }
            return registration;
        }
    }

    /** Takes part in the captures that warm up from now on. */
    public Registration register(ChildProfiler child) {
        return register(children, child);
    }

    /** For the current capture, or else the next. It takes values as {@link Span#put} does. */
    public void putMetadata(String key, Object value) {
        labels.putMetadata(key, value);
    }

    /** For all captures. */
    public void putVersion(String component, String version) {
        labels.putVersion(component, version);
    }

    /** @param groups the process groups, each as an element of a trace's {@code pg_config} */
    public void setRank(String backend, int rank, int worldSize, List<? extends Map<String, ?>> groups) {
        labels.setRank(backend, rank, worldSize, groups);
    }

    /** Gives the nanoseconds until the next tick is due. */
    long tick() {
        watchers.forEach(watcher -> watcher.poll(clock.nanos()));
        long nanos = Schedule.SECOND;
        synchronized (lock) {
            Driver driver = current;
            if (driver != null) {
                nanos = driver.tick(clock.nanos());
            }
        }
        watchers.forEach(RequestWatcher::reply);
        return current == null && watchers.isEmpty() ? Ticker.IDLE : nanos;
    }

    void shutDown() {
        synchronized (lock) {
            Driver driver = current;
            if (driver != null) {
                driver.shutDown();
            }
        }
        watchers.forEach(RequestWatcher::reply);
    }

    void wake() {
        if (ticker != null) {
            ticker.wake();
        }
    }

    void traceDevices(Driver driver, boolean on) {
        synchronized (lock) {
            if (driver.equals(current) && driver.session.isPrepared()) {
                driver.session.participants.traceDevices(on);
            }
        }
    }

    /** The caller holds the lock. */
    void reset(Driver driver) {
        driver.session.window.close();
        driver.session.participants.release();
        labels.endCapture();
        current = null;
        try {
            if (shutdownHook != null) {
                Runtime.getRuntime().removeShutdownHook(shutdownHook);
            }
        } catch (IllegalStateException alreadyExiting) {
            // The hook will find nothing to do.
        }
        shutdownHook = null;
        wake();
    }

    void ended(Activity activity) {
        Driver driver = current;
        if (driver != null) {
            driver.session.ended(activity);
        }
        openActivities.remove(activity);
    }

    Capture refuse(@Nullable String reason) {
        return new Capture(requests.incrementAndGet(), reason);
    }

    long iteration() {
        return steps.get() - 1;
    }

    Clock clock() {
        return clock;
    }

    Recorder recorder() {
        return recorder;
    }

    Labels labels() {
        return labels;
    }

    List<Device> devices() {
        return devices.stream().distinct().toList();
    }

    List<ChildProfiler> children() {
        return List.copyOf(children);
    }

    Set<Activity> openActivities() {
        return openActivities;
    }

    private Capture accept(CaptureRequest request, long id) {
        Schedule schedule = Schedule.of(request, clock, iteration());
        Path file = request.file(ProcessHandle.current().pid(), id);
        TraceFile.requireWritable(file);
        Session session = new Session(this, request);
        if (schedule.byIteration()) {
            // Steps go on while buffers and devices get ready, and must not use up the window meanwhile.
            if (schedule.warmUp() <= iteration()) {
                session.window.warmUp();
                session.prepare(OptionalLong.empty());
            }
            schedule = Schedule.of(request, clock, iteration());
        }
        OnDemand driver = new OnDemand(this, session, schedule, id, file);
        install(driver);
        return driver.capture();
    }

    private void install(Driver driver) {
        current = driver;
        if (ticker != null) {
            shutdownHook = new Thread(this::shutDown, "lungo-profiler-shutdown");
            try {
                Runtime.getRuntime().addShutdownHook(shutdownHook);
            } catch (IllegalStateException exiting) {
                reset(driver);
                throw new IllegalStateException("The JVM is shutting down.", exiting);
            }
        }
        startTicks();
    }

    private void startTicks() {
        if (ticker != null) {
            ticker.start();
        }
    }

    private void requireFree() {
        Driver driver = current;
        if (driver != null) {
            String other = driver instanceof OnDemand onDemand
                    ? "Capture " + onDemand.capture().id()
                    : "The program's own capture";
            throw new IllegalStateException(other + " has not ended, and only one runs at a time.");
        }
    }

    private Span begin(ThreadLog log, Kind kind, String name) {
        Span span = ThreadSpan.begin(log, kind, name);
        Driver driver = current;
        if (driver != null && driver.session.request().isOn(RequestKey.PROFILE_WITH_STACK)) {
            span.put(
                    "Call stack",
                    StackWalker.getInstance()
                            .walk(frames -> frames.dropWhile(
                                            frame -> frame.getClassName().equals(Profiler.class.getName()))
                                    .limit(STACK_FRAMES)
                                    .map(Object::toString)
                                    .collect(Collectors.joining(";"))));
        }
        return span;
    }

    private static <T> Registration register(List<T> list, T element) {
        list.add(requireNonNull(element));
        return () -> list.remove(element);
    }
}
