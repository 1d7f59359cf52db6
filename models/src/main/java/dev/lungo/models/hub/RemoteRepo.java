package dev.lungo.models.hub;

import dev.lungo.text.Json;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The hub's API for one repository, and what its refusals mean. */
final class RemoteRepo {
    private static final int MAX_PAGE_BYTES = 16 << 20;
    private static final int MAX_PAGES = 1000;
    private static final int MAX_FILES = 100_000;
    private static final int MAX_PATH_CHARS = 1024;
    private static final Pattern NEXT_PAGE = Pattern.compile("<([^<>]*)>[^<,]*;\\s*rel=\"?next\\b");
    private static final Pattern RATE_LIMIT_RESET = Pattern.compile("\\bt=(\\d{1,9})");

    private record Page(@Nullable Object json, @Nullable URI next) {}

    private final Transport transport;
    private final Retry.Sleeper sleeper;
    private final String repository;

    RemoteRepo(Transport transport, Retry.Sleeper sleeper, String repository) {
        this.transport = transport;
        this.sleeper = sleeper;
        this.repository = repository;
    }

    String latestCommit() throws InterruptedException {
        if (page(api("/revision/main")).json() instanceof Map<?, ?> info
                && info.get("sha") instanceof String commit
                && RepoFile.isSha1(commit)) {
            return commit;
        }
        throw malformed("it names no valid commit");
    }

    Listing listing(String commit) throws InterruptedException {
        List<RepoFile> files = new ArrayList<>();
        Set<URI> visited = new HashSet<>();
        for (URI uri = api("/tree/" + commit + "?recursive=true&expand=false"); uri != null; ) {
            if (!visited.add(uri) || visited.size() > MAX_PAGES || files.size() > MAX_FILES) {
                throw malformed(
                        "its list of files does not end within %d files or %d pages".formatted(MAX_FILES, MAX_PAGES));
            }
            Page page = page(uri);
            if (!(page.json() instanceof List<?> entries)) {
                throw malformed("it is not a list of files");
            }
            for (Object entry : entries) {
                if (entry instanceof Map<?, ?> facts && "file".equals(facts.get("type"))) {
                    files.add(file(facts));
                }
            }
            uri = page.next();
        }
        return Listing.of(files);
    }

    private RepoFile file(Map<?, ?> facts) {
        Object sha256 = facts.get("lfs") instanceof Map<?, ?> lfs ? lfs.get("oid") : null;
        // The hub lists a gated repository to anyone, but with stars for its hashes.
        if (sha256 instanceof String hash && hash.startsWith("*")) {
            throw gated();
        }
        if (facts.get("path") instanceof String path && path.length() > MAX_PATH_CHARS) {
            throw malformed("a file's name is longer than %d characters".formatted(MAX_PATH_CHARS));
        }
        try {
            return RepoFile.of(facts.get("path"), facts.get("size"), facts.get("oid"), sha256, facts.get("xetHash"));
        } catch (IllegalArgumentException e) {
            throw malformed(transport.quote(String.valueOf(e.getMessage())));
        }
    }

    /** The status is 200, 206, or 416 if the server rejects the range. */
    Response open(String commit, RepoFile file, long firstByte) throws Retry.Failure, InterruptedException {
        String path = URLEncoder.encode(file.path(), StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace("%2F", "/");
        return get(URI.create(transport.endpoint() + "/" + repository + "/resolve/" + commit + "/" + path), firstByte);
    }

    Retry retry(String task) {
        return new Retry(sleeper, task);
    }

    private URI api(String tail) {
        return URI.create(transport.endpoint() + "/api/models/" + repository + tail);
    }

    private Page page(URI uri) throws InterruptedException {
        Retry retry = retry("look up " + repository);
        while (true) {
            try (Response response = get(uri, 0)) {
                Matcher link = NEXT_PAGE.matcher(response.header("Link"));
                return new Page(json(response), link.find() ? Transport.follow(response.uri(), link.group(1)) : null);
            } catch (Retry.Failure failure) {
                retry.after(failure);
            }
        }
    }

    private @Nullable Object json(Response response) throws Retry.Failure, InterruptedException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (List<ByteBuffer> piece = response.next(); piece != null; piece = response.next()) {
            for (ByteBuffer buffer : piece) {
                byte[] bytes = new byte[buffer.remaining()];
                buffer.get(bytes);
                body.writeBytes(bytes);
            }
            if (body.size() > MAX_PAGE_BYTES) {
                throw malformed("it is larger than %d MB".formatted(MAX_PAGE_BYTES >> 20));
            }
        }
        try {
            return Json.parse(body.toByteArray(), "The answer");
        } catch (IllegalArgumentException e) {
            throw malformed("it is not JSON");
        }
    }

    private Response get(URI uri, long firstByte) throws Retry.Failure, InterruptedException {
        Response response = transport.get(uri, firstByte);
        int status = response.status();
        if (status == 200 || (firstByte > 0 && (status == 206 || status == 416))) {
            return response;
        }
        response.close();
        String said = response.header("X-Error-Message");
        String answer = "%s answered %d%s"
                .formatted(response.uri().getHost(), status, said.isEmpty() ? "" : " (" + transport.quote(said) + ")");
        boolean fromHub = transport.isHub(response.uri());
        // Storage refuses a signed link that has expired; asking the hub again brings a new one.
        if (status == 408 || status == 429 || status >= 500 || (status == 403 && !fromHub)) {
            throw new Retry.Failure(answer, askedPause(response), Retry.ATTEMPTS);
        }
        String code = response.header("X-Error-Code");
        if (status == 407) {
            throw new HubException("The proxy wants a login. Give it as HTTPS_PROXY=http://user:password@host:port;\n"
                    + "a JVM that ./lungo did not start also needs -Djdk.http.auth.tunneling.disabledSchemes=");
        } else if (code.equals("GatedRepo")) {
            throw gated();
        } else if (status == 401 && fromHub && transport.hasToken() && !code.equals("RepoNotFound")) {
            throw new HubException(
                    "%s: the token is wrong or has expired. Put a new one in HF_TOKEN.".formatted(answer));
        } else if (fromHub && (status == 401 || code.equals("RepoNotFound") || (status == 404 && code.isEmpty()))) {
            throw new HubException("%s is neither a local path nor a model that %s shows%s.\n%s"
                    .formatted(
                            repository,
                            transport.endpoint().getHost(),
                            transport.hasToken() ? " to your token" : "",
                            "Check the spelling; if it is private, set HF_TOKEN to a token that may read it."));
        }
        throw new HubException(
                "Could not fetch %s: %s. Check its name, and that HF_TOKEN may read it.".formatted(repository, answer));
    }

    /** {@code Retry-After} holds seconds or a date. The hub's own {@code RateLimit} header holds {@code t=SECONDS}. */
    private static Duration askedPause(Response response) {
        String after = response.header("Retry-After").strip();
        if (after.matches("\\d{1,12}")) {
            return Duration.ofSeconds(Long.parseLong(after));
        }
        try {
            return Duration.between(Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(after, Instant::from));
        } catch (DateTimeException notADate) {
            Matcher reset = RATE_LIMIT_RESET.matcher(response.header("RateLimit"));
            return Duration.ofSeconds(response.status() == 429 && reset.find() ? Long.parseLong(reset.group(1)) : 0);
        }
    }

    private HubException gated() {
        return new HubException("%s is gated. Accept its terms at %s/%s, %s."
                .formatted(
                        repository,
                        transport.endpoint(),
                        repository,
                        transport.hasToken()
                                ? "with the account that your token belongs to"
                                : "then set HF_TOKEN to a token of that account"));
    }

    /** Counts as no answer: it is what a captive portal gives. */
    private HubException malformed(String problem) {
        return new HubException.Unreachable(
                "The answer from %s about %s cannot be used: %s. Check HF_ENDPOINT and any proxy."
                        .formatted(transport.endpoint().getHost(), repository, problem));
    }
}
