package dev.lungo.app.server;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Where a server listens, and whom it answers.
 *
 * @param port 0 for any free one
 * @param allowedHosts names that clients may use for it, beside those of the loopback address
 * @param allowedOrigins other sites whose pages may call it; {@code *} for all
 * @param requestTimeout the longest that any reply may take
 */
public record ServerOptions(
        String host,
        int port,
        Optional<String> apiKey,
        List<String> allowedHosts,
        List<String> allowedOrigins,
        Optional<Duration> requestTimeout,
        boolean tunesWhenIdle) {}
