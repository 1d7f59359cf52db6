package dev.lungo.models.hub;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The usual proxy variables, which the JDK ignores. Where none applies, the JVM's own settings do. */
final class Proxies extends ProxySelector {
    private final Environment environment;

    Proxies(Environment environment) {
        this.environment = environment;
    }

    @Override
    public List<Proxy> select(URI target) {
        URI proxy = proxyFor(target);
        if (proxy != null) {
            return List.of(new Proxy(Proxy.Type.HTTP, new InetSocketAddress(proxy.getHost(), WebAddress.port(proxy))));
        }
        ProxySelector fallback = ProxySelector.getDefault();
        return fallback == null || exempt(target) ? List.of(Proxy.NO_PROXY) : fallback.select(target);
    }

    @Override
    public void connectFailed(URI target, SocketAddress proxy, IOException failure) {
        // There is no second proxy to turn to, and the request itself reports the failure.
    }

    /** The {@code Proxy-Authorization} header for a proxy given as {@code http://user:password@host}. */
    @Nullable
    String authorization(URI target) {
        URI proxy = proxyFor(target);
        if (proxy == null || proxy.getUserInfo() == null) {
            return null;
        }
        return "Basic " + Base64.getEncoder().encodeToString(proxy.getUserInfo().getBytes(StandardCharsets.UTF_8));
    }

    @Nullable
    URI proxyFor(URI target) {
        String variable = target.getScheme().toLowerCase(Locale.ROOT) + "_proxy";
        String upper = variable.toUpperCase(Locale.ROOT);
        String value = environment.get(variable, upper, "all_proxy", "ALL_PROXY");
        if (value == null || exempt(target)) {
            return null;
        }
        // The value is not quoted, since it may hold a password.
        String problem =
                "Lungo cannot use the proxy in %s or ALL_PROXY. Write it as http://host:port.".formatted(upper);
        try {
            URI proxy = new URI(value.contains("://") ? value : "http://" + value);
            if (!WebAddress.isValid(proxy) || !"http".equalsIgnoreCase(proxy.getScheme())) {
                throw new HubException(problem);
            }
            return proxy;
        } catch (URISyntaxException e) {
            throw new HubException(problem);
        }
    }

    private boolean exempt(URI target) {
        String list = environment.get("no_proxy", "NO_PROXY");
        if (list == null) {
            return false;
        }
        String host = "." + target.getHost().toLowerCase(Locale.ROOT).replaceAll("[\\[\\]]", "");
        for (String entry : list.toLowerCase(Locale.ROOT).split("[,\\s]+", -1)) {
            String suffix = "." + entry.replaceAll("^\\*?\\.|[\\[\\]]", "");
            if (entry.equals("*") || host.endsWith(suffix) || (host + ":" + WebAddress.port(target)).endsWith(suffix)) {
                return true;
            }
        }
        return false;
    }
}
