package dev.lungo.models.hub;

import dev.lungo.runtime.files.FileFaults;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a model's name into files on disk, through the cache that Hugging Face's own tools use. Safe for many threads
 * and processes at once; it holds no thread or connection between calls.
 */
public final class Hub {
    private final Environment environment;
    private final Retry.Sleeper sleeper;

    Hub(Map<String, String> variables, Retry.Sleeper sleeper) {
        this.environment = new Environment(variables);
        this.sleeper = sleeper;
    }

    public static Hub fromEnvironment() {
        return new Hub(System.getenv(), Thread::sleep);
    }

    public Path cache() {
        return environment.cache();
    }

    public boolean offline() {
        return environment.offline();
    }

    /**
     * Finds a model, and downloads only what the cache lacks. A complete cached copy is used without the network.
     *
     * @param model an existing path, {@code org/name} or {@code org/name:Q4_K_M}
     * @return the path as given, a snapshot folder, or a GGUF file (the first, if it is split)
     * @throws HubException if the model cannot be found or fetched
     */
    public Path resolve(String model, Need need, DownloadListener listener) {
        Path local = existing(model);
        if (local != null) {
            return local;
        }
        ModelName name = ModelName.parse(model);
        Snapshot snapshot = new RepoCache(environment.cache(), name.repository()).current();
        Snapshot.Found cached = snapshot == null ? null : snapshot.find(name, need);
        if (cached != null && (cached.certain() || environment.offline())) {
            return cached.location();
        }
        if (environment.offline()) {
            throw notCached(name, need, snapshot);
        }
        try {
            return Fetch.latest(environment, sleeper, name, need, listener);
        } catch (HubException.Unreachable e) {
            if (cached == null) {
                throw e;
            }
            System.getLogger(Hub.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "The hub is out of reach, so the cached files of %s are used without checking for more."
                                    .formatted(name));
            return cached.location();
        }
    }

    /**
     * Like {@link #resolve} for {@link Need#WEIGHTS}, but asks the hub for a newer revision even if one is cached, unless
     * {@code HF_HUB_OFFLINE} forbids it.
     */
    public Path pull(String model, DownloadListener listener) {
        if (environment.offline() || existing(model) != null) {
            return resolve(model, Need.WEIGHTS, listener);
        }
        return Fetch.latest(environment, sleeper, ModelName.parse(model), Need.WEIGHTS, listener);
    }

    private HubException notCached(ModelName name, Need need, @Nullable Snapshot snapshot) {
        String state = snapshot == null ? "is not in" : "is incomplete in";
        if (snapshot != null && snapshot.listing() != null) {
            // This throws for a tag that the repository does not have, which is the better message.
            Selection selection =
                    Selection.of(name, need, snapshot.listing().files().keySet(), snapshot);
            state = "lacks %s in".formatted(HubException.printable(String.join(", ", snapshot.missing(selection))));
        }
        return new HubException("%s %s the cache %s, and HF_HUB_OFFLINE is set. Unset it to download the model."
                .formatted(name, state, environment.cache()));
    }

    /** A path that is there but cannot be followed is refused, since a download in its place would be another model. */
    private static @Nullable Path existing(String model) {
        Path path;
        try {
            path = Path.of(model);
        } catch (InvalidPathException e) {
            return null;
        }
        try {
            Files.readAttributes(path, BasicFileAttributes.class);
            return model.isEmpty() ? null : path;
        } catch (IOException e) {
            // A working folder that is closed to us denies every name, even a hub's.
            boolean closed =
                    e instanceof AccessDeniedException && (path.isAbsolute() || Files.isDirectory(path.getName(0)));
            if (closed || FileFaults.brokenLink(path).isPresent()) {
                throw new HubException(
                        "Cannot read %s: %s. Check the path."
                                .formatted(HubException.printable(model), HubException.printable(FileFaults.reason(e))),
                        e);
            }
            return null;
        }
    }
}
