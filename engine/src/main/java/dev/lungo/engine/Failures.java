package dev.lungo.engine;

import dev.lungo.LungoException;
import dev.lungo.graph.plugin.PluginException;
import dev.lungo.models.ModelFileException;
import dev.lungo.models.hub.HubException;
import dev.lungo.runtime.collectives.CollectiveException;
import dev.lungo.runtime.plans.PlanException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.Supplier;

/** Gives callers one exception type for whatever the layers below refuse, with the same words. */
public final class Failures {
    private Failures() {}

    public static void run(Runnable work) {
        translate(() -> {
            work.run();
            return true;
        });
    }

    public static <T> T translate(Supplier<T> work) {
        try {
            return work.get();
        } catch (CollectiveException e) {
            throw new LungoException(e.summary(), e);
        } catch (IllegalCallerException e) {
            throw new LungoException(
                    "The JVM denies Lungo native access. Add --enable-native-access=ALL-UNNAMED, or on the module path"
                            + " --enable-native-access=dev.lungo.cpu,dev.lungo.cuda,dev.lungo.runtime.",
                    e);
        } catch (PluginException
                | ModelFileException
                | HubException
                | PlanException
                | IllegalArgumentException
                | IllegalStateException
                | UncheckedIOException e) {
            throw new LungoException(reason(e), e);
        }
    }

    /** A failure's own words. Only one that has none is named by its class. */
    public static String reason(Throwable failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
