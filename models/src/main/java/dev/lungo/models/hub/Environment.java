package dev.lungo.models.hub;

import dev.lungo.text.TextBytes;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The environment variables that {@code huggingface_hub} reads. Each is checked when it is first needed. */
final class Environment {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_TIMEOUT_SECONDS = 86_400;
    private static final int MAX_TOKEN_FILE_BYTES = 16 << 10;

    private final Map<String, String> variables;

    Environment(Map<String, String> variables) {
        this.variables = Map.copyOf(variables);
    }

    /** The first of these variables that is set and not blank. */
    @Nullable
    String get(String... names) {
        for (String name : names) {
            String value = variables.get(name);
            if (value != null && !value.isBlank()) {
                return value.strip();
            }
        }
        return null;
    }

    boolean offline() {
        String value = get("HF_HUB_OFFLINE");
        return value != null && Set.of("1", "on", "yes", "true").contains(value.toLowerCase(Locale.ROOT));
    }

    Path cache() {
        String cache = get("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE");
        return cache != null ? path(cache) : home().resolve("hub");
    }

    /** The hub's address, without a slash at the end. */
    URI endpoint() {
        String endpoint = get("HF_ENDPOINT");
        // The value is not quoted, since it may hold a password.
        String problem = "HF_ENDPOINT is not a plain web address. Write it as https://host or https://host:port/path.";
        try {
            URI uri = new URI(endpoint == null ? "https://huggingface.co" : endpoint.replaceAll("/+$", ""));
            if (!WebAddress.isValid(uri)
                    || uri.getUserInfo() != null
                    || uri.getQuery() != null
                    || uri.getFragment() != null) {
                throw new HubException(problem);
            }
            return uri;
        } catch (URISyntaxException e) {
            throw new HubException(problem);
        }
    }

    @Nullable
    String token() {
        String token = get("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
        if (token != null) {
            return checked(token, "HF_TOKEN");
        }
        String named = get("HF_TOKEN_PATH");
        Path file = named != null ? path(named) : home().resolve("token");
        try {
            if (!Files.isRegularFile(file) || Files.size(file) > MAX_TOKEN_FILE_BYTES) {
                return null;
            }
            String stored =
                    TextBytes.decode(Files.readAllBytes(file), file.toString()).strip();
            return stored.isEmpty() ? null : checked(stored, file.toString());
        } catch (IllegalArgumentException e) {
            throw new HubException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            // In a shared HF_HOME the token is someone else's, and public models need none.
            return null;
        }
    }

    /** The HTTP client would quote a malformed header in its own exception. */
    private static String checked(String token, String source) {
        if (!token.matches("[!-~]+")) {
            throw new HubException(source + " holds spaces or characters that no token has. Copy the token again.");
        }
        return token;
    }

    /** The longest silence to bear from a server. */
    Duration timeout() {
        String value = get("HF_HUB_DOWNLOAD_TIMEOUT");
        if (value == null) {
            return DEFAULT_TIMEOUT;
        }
        double seconds = value.matches("\\d+(\\.\\d+)?") ? Double.parseDouble(value) : 0;
        if (seconds < 0.001) {
            throw new HubException("HF_HUB_DOWNLOAD_TIMEOUT is %s. Set it to a number of seconds above zero."
                    .formatted(HubException.printable(value)));
        }
        return Duration.ofMillis((long) (Math.min(seconds, MAX_TIMEOUT_SECONDS) * 1000));
    }

    private Path home() {
        String home = get("HF_HOME");
        if (home != null) {
            return path(home);
        }
        String caches = get("XDG_CACHE_HOME");
        return path(caches != null ? caches : "~/.cache").resolve("huggingface");
    }

    Path path(String value) {
        String expanded = value;
        if (value.equals("~") || value.startsWith("~/")) {
            String home = get("HOME");
            expanded = (home != null ? home : System.getProperty("user.home")) + value.substring(1);
        }
        try {
            return Path.of(expanded).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw new HubException(
                    HubException.printable(value) + " is not a valid path here. Check HF_HOME and HF_HUB_CACHE.", e);
        }
    }
}
