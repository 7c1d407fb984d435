package dev.millrace.connector.openads.client;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.net.TrustedCertificates;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** Encrypts a connection. The certificate's chain and the host name are always checked. */
final class OpenAdsTls {
    private OpenAdsTls() {}

    static SSLContext trusting(@Nullable Path authorities) {
        try {
            return TrustedCertificates.of(authorities);
        } catch (IOException | GeneralSecurityException _) {
            throw Code.INVALID_ARGUMENT.exception(
                    "No certificate could be read from %s."
                            .formatted(Objects.toString(authorities, "Java's trust store")),
                    "Give ca= the full path of a readable PEM file.");
        }
    }

    static Socket secure(SSLContext context, Socket plain, OpenAdsAddress address) throws IOException {
        SSLSocket socket = (SSLSocket) context.getSocketFactory()
                .createSocket(plain, address.server().host(), address.server().port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        try {
            socket.startHandshake();
            // The JDK does not look at the dates of a certificate that is itself the trusted one.
            ((X509Certificate) socket.getSession().getPeerCertificates()[0]).checkValidity();
        } catch (CertificateException _) {
            throw untrusted(address);
        } catch (IOException e) {
            if (e.getCause() instanceof CertificateException) {
                throw untrusted(address);
            }
            throw e;
        }
        return socket;
    }

    private static ProblemException untrusted(OpenAdsAddress address) {
        return Code.ACCESS_DENIED.exception(
                "The certificate of %s is not trusted, has expired or is for another host.".formatted(address.server()),
                "Use the host name that it was issued for. To trust your own authority, add ?ca=FILE to the address.");
    }
}
