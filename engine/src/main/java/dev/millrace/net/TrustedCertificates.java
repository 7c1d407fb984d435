package dev.millrace.net;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Decides whose certificates a client of ours believes. */
public final class TrustedCertificates {
    private TrustedCertificates() {}

    /** Trusts those in a PEM file or, for null, those in Java's trust store. */
    public static SSLContext of(@Nullable Path authorities) throws IOException, GeneralSecurityException {
        if (authorities == null) {
            return SSLContext.getDefault();
        }
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        // The JDK would pass over the certificate that follows a byte order mark.
        String pem =
                Files.readString(authorities, StandardCharsets.ISO_8859_1).replace("\u00EF\u00BB\u00BF-----", "-----");
        for (Certificate each : CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(StandardCharsets.ISO_8859_1)))) {
            trusted.setCertificateEntry("ca" + trusted.size(), each);
        }
        if (trusted.size() == 0) {
            throw new CertificateException();
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
