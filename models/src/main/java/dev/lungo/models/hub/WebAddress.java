package dev.lungo.models.hub;

import java.net.URI;

/** What {@link URI} leaves open about an HTTP or HTTPS address. */
final class WebAddress {
    private WebAddress() {}

    static boolean isValid(URI uri) {
        return ("https".equalsIgnoreCase(uri.getScheme()) || "http".equalsIgnoreCase(uri.getScheme()))
                && uri.getHost() != null
                && uri.getPort() <= 0xffff;
    }

    static int port(URI uri) {
        return uri.getPort() >= 0 ? uri.getPort() : "https".equalsIgnoreCase(uri.getScheme()) ? 443 : 80;
    }
}
