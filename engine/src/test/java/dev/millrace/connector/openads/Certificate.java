package dev.millrace.connector.openads;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ServerSocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A new self-signed certificate for {@code localhost}: its PEM file, and server sockets that show it. */
record Certificate(Path file, ServerSocketFactory sockets) {
    private static final String PASSWORD = "throwaway";

    static Certificate make(Path folder, String name, String validFrom) throws IOException, GeneralSecurityException {
        Path store = folder.resolve(name + ".p12");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", store.toString()));
        command.addAll(List.of(
                "-genkeypair -alias server -keyalg EC -dname CN=%s -ext SAN=dns:localhost -validity 3 -startdate %s -storepass %s"
                        .formatted(name, validFrom, PASSWORD)
                        .split(" ")));
        Process keytool = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(keytool.onExit().join().exitValue()).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(keys, PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(managers.getKeyManagers(), null, null);
        Path pem = Files.writeString(
                folder.resolve(name + ".pem"),
                // As Notepad saves it.
                "\uFEFF-----BEGIN CERTIFICATE-----\r\n%s\r\n-----END CERTIFICATE-----\r\n"
                        .formatted(Base64.getMimeEncoder()
                                .encodeToString(keys.getCertificate("server").getEncoded())));
        return new Certificate(pem, context.getServerSocketFactory());
    }
}
