package dev.lungo.models.hub;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Adds the authorities in {@code SSL_CERT_FILE} to the JDK's own, for networks whose proxy signs certificates. */
final class Trust {
    private Trust() {}

    static SSLContext including(Path bundle) {
        try (InputStream in = Files.newInputStream(bundle)) {
            List<Certificate> roots =
                    new ArrayList<>(CertificateFactory.getInstance("X.509").generateCertificates(in));
            if (roots.isEmpty()) {
                throw new CertificateException("no certificates");
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init((KeyStore) null);
            for (TrustManager manager : factory.getTrustManagers()) {
                if (manager instanceof X509TrustManager standard) {
                    roots.addAll(List.of(standard.getAcceptedIssuers()));
                }
            }
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (int i = 0; i < roots.size(); i++) {
                store.setCertificateEntry("root" + i, roots.get(i));
            }
            factory.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, factory.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new HubException(
                    "SSL_CERT_FILE names %s, which is not a readable file of PEM certificates. Correct or unset it."
                            .formatted(bundle),
                    e);
        }
    }
}
