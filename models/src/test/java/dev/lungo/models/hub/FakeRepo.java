package dev.lungo.models.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lungo.models.hub.LoopbackServer.Exchange;
import dev.lungo.models.hub.LoopbackServer.Handler;
import java.io.IOException;
import java.net.URI;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;

/** The repository {@code org/model} behind the hub's API: a revision, a paged tree, and files with ranges. */
final class FakeRepo implements Handler {
    static final String NAME = "org/model";
    static final String COMMIT = "1".repeat(40);
    private static final int PAGE_ENTRIES = 4;

    final Map<String, byte[]> files = new ConcurrentSkipListMap<>();
    volatile String commit = COMMIT;
    private final Map<String, Queue<Handler>> faults = new ConcurrentHashMap<>();

    /** Adds files that hold their own names. */
    void add(String... paths) {
        for (String path : paths) {
            files.put(path, path.getBytes(UTF_8));
        }
    }

    /** Lets a handler answer the next requests whose path ends in this way. */
    void fault(String pathEnd, int times, Handler handler) {
        for (int i = 0; i < times; i++) {
            faults.computeIfAbsent(pathEnd, _ -> new ConcurrentLinkedQueue<>()).add(handler);
        }
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        String path = exchange.path();
        for (var fault : faults.entrySet()) {
            Handler handler = path.endsWith(fault.getKey()) ? fault.getValue().poll() : null;
            if (handler != null) {
                handler.handle(exchange);
                return;
            }
        }
        String resolve = "/" + NAME + "/resolve/" + commit + "/";
        if (path.equals("/api/models/" + NAME + "/revision/main")) {
            exchange.reply(200, "{\"sha\": \"%s\"}".formatted(commit).getBytes(UTF_8));
        } else if (path.equals("/api/models/" + NAME + "/tree/" + commit)) {
            sendTree(exchange);
        } else if (path.startsWith(resolve) && files.containsKey(path.substring(resolve.length()))) {
            sendFile(exchange, files.get(path.substring(resolve.length())), Integer.MAX_VALUE);
        } else {
            exchange.refuse(404, "X-Error-Code: RepoNotFound");
        }
    }

    static void sendFile(Exchange exchange, byte[] content, int mostBytes) throws IOException {
        String range = exchange.headers().get("Range");
        if (range == null) {
            exchange.replyPartly(200, content, mostBytes);
            return;
        }
        int first = Integer.parseInt(range.replaceAll("\\D", ""));
        String header = "Content-Range: bytes %d-%d/%d".formatted(first, content.length - 1, content.length);
        exchange.replyPartly(206, Arrays.copyOfRange(content, first, content.length), mostBytes, header);
    }

    private void sendTree(Exchange exchange) throws IOException {
        String query = URI.create(exchange.target()).getQuery();
        List<String> entries = new ArrayList<>(List.of("{\"type\": \"directory\", \"path\": \"onnx\", \"size\": 0}"));
        files.forEach((path, content) -> {
            if (query.contains("recursive=true") || !path.contains("/")) {
                entries.add(entry(path, content));
            }
        });
        int first = query.contains("cursor=") ? Integer.parseInt(query.replaceAll("\\D", "")) : 0;
        int end = Math.min(entries.size(), first + PAGE_ENTRIES);
        byte[] page = entries.subList(first, end).toString().getBytes(UTF_8);
        if (end < entries.size()) {
            exchange.reply(
                    200, page, "Link: <%s?recursive=true&cursor=%d>; rel=\"next\"".formatted(exchange.path(), end));
        } else {
            exchange.reply(200, page);
        }
    }

    private static String entry(String path, byte[] content) {
        boolean large = path.endsWith(".safetensors") || path.endsWith(".gguf");
        String lfs = ", \"lfs\": {\"oid\": \"%s\", \"size\": %d}".formatted(sha256(content), content.length);
        String gitId = hash("SHA-1", large ? "pointer" : "blob " + content.length + "\0", content);
        return "{\"type\": \"file\", \"path\": \"%s\", \"size\": %d, \"oid\": \"%s\"%s}"
                .formatted(path, content.length, gitId, large ? lfs : "");
    }

    static String sha256(byte[] content) {
        return hash("SHA-256", "", content);
    }

    private static String hash(String algorithm, String header, byte[] content) {
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            digest.update(header.getBytes(UTF_8));
            return HexFormat.of().formatHex(digest.digest(content));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }
}
