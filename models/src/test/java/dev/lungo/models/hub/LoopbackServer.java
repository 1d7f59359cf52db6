package dev.lungo.models.hub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocket;

/** HTTP on a bare socket, so that a test can break the exchange at any byte. */
final class LoopbackServer implements AutoCloseable {
    static final String THREAD_NAME = "loopback-server";

    interface Handler {
        void handle(Exchange exchange) throws IOException;
    }

    record Exchange(String target, Map<String, String> headers, Socket socket) {
        String path() {
            return URI.create(target).getPath();
        }

        void reply(int status, byte[] body, String... extraHeaders) throws IOException {
            replyPartly(status, body, body.length, extraHeaders);
        }

        void refuse(int status, String... extraHeaders) throws IOException {
            reply(status, new byte[0], extraHeaders);
        }

        /** Announces the whole body and sends only its start. */
        void replyPartly(int status, byte[] body, int sentBytes, String... extraHeaders) throws IOException {
            StringBuilder head = new StringBuilder("HTTP/1.1 " + status + " Status\r\nConnection: close\r\n");
            for (String header : extraHeaders) {
                head.append(header).append("\r\n");
            }
            head.append("Content-Length: ").append(body.length).append("\r\n\r\n");
            socket.getOutputStream().write(head.toString().getBytes(ISO_8859_1));
            socket.getOutputStream().write(body, 0, Math.min(sentBytes, body.length));
        }

        /** Says nothing more until the client hangs up. */
        void stall() throws IOException {
            var _ = socket.getInputStream().read();
        }
    }

    final List<Exchange> requests = new CopyOnWriteArrayList<>();
    private final ServerSocket listener;
    private final Handler handler;

    LoopbackServer(Handler handler) {
        this(ServerSocketFactory.getDefault(), handler);
    }

    LoopbackServer(ServerSocketFactory sockets, Handler handler) {
        this.handler = handler;
        try {
            listener = sockets.createServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    String url() {
        return (listener instanceof SSLServerSocket ? "https" : "http") + "://127.0.0.1:" + port();
    }

    static void start(Runnable task) {
        Thread.ofPlatform().name(THREAD_NAME).daemon().start(task);
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                start(() -> serve(socket));
            }
        } catch (IOException e) {
            // The test has closed the server.
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            String first = in.readLine();
            Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
                String[] field = line.split(": ?", 2);
                headers.put(field[0], field[1]);
            }
            if (first != null) {
                Exchange exchange = new Exchange(first.split(" ", -1)[1], headers, socket);
                requests.add(exchange);
                handler.handle(exchange);
            }
        } catch (IOException e) {
            // The client hung up, which several tests intend.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Exchange exchange : requests) {
            exchange.socket().close();
        }
    }
}
