package dev.lungo.engine.observe;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/**
 * Lungo's events for the JDK's flight recorder. Their classes are left alone until someone has started the recorder,
 * since loading them delays a start, and fails in a JVM without the module.
 */
public final class FlightEvents {
    private static final boolean HAS_MODULE =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    /** An event that has begun. */
    public sealed interface Timing {}

    @Name("dev.lungo.Load")
    @Label("Model load")
    @Category("Lungo")
    static final class Load extends Event implements Timing {
        @Label("Model")
        String model = "";

        @Label("Summary")
        String summary = "";

        static Timing begun() {
            Load event = new Load();
            event.begin();
            return event;
        }
    }

    @Name("dev.lungo.Request")
    @Label("Request")
    @Category("Lungo")
    @StackTrace(false)
    static final class Request extends Event implements Timing {
        @Label("Request")
        long request;

        @Label("Prompt tokens")
        int promptTokens;

        @Label("Tokens read")
        int tokensRead;

        @Label("Outcome")
        String outcome = "";

        static Timing begun() {
            Request event = new Request();
            event.begin();
            return event;
        }
    }

    @Name("dev.lungo.Step")
    @Label("Step")
    @Category("Lungo")
    @StackTrace(false)
    static final class Step extends Event implements Timing {
        @Label("Requests")
        int requests;

        @Label("Tokens")
        int tokens;

        @Label("Prompt tokens")
        int promptTokens;

        static Timing begun() {
            Step event = new Step();
            event.begin();
            return event;
        }
    }

    /**
     * The JDK's first recording unregisters the event classes that are still being initialised. Registering by hand
     * initialises them under its lock.
     */
    private static final class Registered {
        /** Null if the recorder refused the events, which must not stop a model. */
        static final @Nullable EventType STEP = register();

        private static @Nullable EventType register() {
            try {
                FlightRecorder.register(Load.class);
                FlightRecorder.register(Request.class);
                FlightRecorder.register(Step.class);
                return EventType.getEventType(Step.class);
            } catch (RuntimeException | InternalError e) {
                System.getLogger("dev.lungo")
                        .log(System.Logger.Level.WARNING, "Flight recordings will lack Lungo's events.", e);
                return null;
            }
        }

        static boolean wantsSteps() {
            return STEP != null && STEP.isEnabled();
        }
    }

    private FlightEvents() {}

    public static @Nullable Timing beginLoad() {
        return hasRecorder() ? Load.begun() : null;
    }

    public static void endLoad(@Nullable Timing begun, String model, String summary) {
        if (begun instanceof Load event) {
            event.model = model;
            event.summary = summary;
            event.commit();
        }
    }

    public static @Nullable Timing beginRequest() {
        return hasRecorder() ? Request.begun() : null;
    }

    public static void endRequest(@Nullable Timing begun, long id, int promptTokens, int tokensRead, String outcome) {
        if (begun instanceof Request event) {
            event.request = id;
            event.promptTokens = promptTokens;
            event.tokensRead = tokensRead;
            event.outcome = outcome;
            event.commit();
        }
    }

    public static @Nullable Timing beginStep() {
        return hasRecorder() && Registered.wantsSteps() ? Step.begun() : null;
    }

    public static void endStep(@Nullable Timing begun, int requests, int tokens, int promptTokens) {
        if (begun instanceof Step event) {
            event.requests = requests;
            event.tokens = tokens;
            event.promptTokens = promptTokens;
            event.commit();
        }
    }

    private static boolean hasRecorder() {
        return HAS_MODULE && FlightRecorder.isInitialized() && Registered.STEP != null;
    }
}
