package dev.millrace.runtime.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.MailSettings;
import dev.millrace.api.MailSettings.Security;
import dev.millrace.api.Monitor;
import dev.millrace.api.Monitor.AlertSettings;
import dev.millrace.change.Problem;
import dev.millrace.disk.HostName;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import jakarta.mail.Session;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.subethamail.smtp.auth.EasyAuthenticationHandlerFactory;
import org.subethamail.smtp.auth.LoginFailedException;
import org.subethamail.smtp.server.SMTPServer;

class AlertMailTest {
    private static final String PASSWORD = "s3cret pass";

    private static SSLContext tls;
    private static Path certificate;

    private final List<byte[]> inbox = new CopyOnWriteArrayList<>();
    private SMTPServer server;
    private int port;
    private Rig rig;

    @BeforeAll
    static void makeACertificateForLocalhost(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("mail.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process made = new ProcessBuilder(
                        keytool,
                        "-keystore",
                        store.toString(),
                        "-genkeypair",
                        "-alias",
                        "mail",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=mail",
                        "-ext",
                        "SAN=dns:localhost",
                        "-storepass",
                        "throwaway")
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(made.waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), "throwaway".toCharArray());
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(keys, "throwaway".toCharArray());
        tls = SSLContext.getInstance("TLS");
        tls.init(managers.getKeyManagers(), null, null);
        certificate = Files.writeString(
                folder.resolve("mail.pem"),
                "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
                        .formatted(Base64.getMimeEncoder()
                                .encodeToString(keys.getCertificate("mail").getEncoded())));
    }

    @BeforeEach
    void open(@TempDir Path home) {
        rig = new Rig(home);
    }

    @AfterEach
    void close() {
        rig.close();
        if (server != null && server.isRunning()) {
            server.stop();
        }
    }

    @Test
    void aStopIsMailedOverStartTlsWithTheStoredPasswordAndNamesHostAndDictionary() throws Exception {
        serve(smtp -> smtp.requireTLS().startTlsSocketFactory(tls, false).requireAuth());
        monitor().setAlertSettings(settings("localhost", Security.STARTTLS, "dba", certificate));
        monitor().setMailPassword(PASSWORD);
        rig.restart();
        TestTables items = rig.published("items", "ID N5, NAME C10");
        TestDatabase copy = rig.subscribeSqlite("copy");
        rig.settle();

        copy.execute("INSERT INTO items (id) VALUES (7)");
        items.append(7, "classified");
        rig.process("copy");

        Rig.await("the mail has come", () -> !inbox.isEmpty());
        MimeMessage mail = new MimeMessage((Session) null, new ByteArrayInputStream(inbox.getFirst()));
        assertThat(mail.getSubject())
                .contains(HostName.get(), rig.dictionary().getFileName().toString(), "copy is stopped");
        assertThat(mail.getAllRecipients()).hasSize(2);
        assertThat(mail.getHeader("Date")).hasSize(1);
        assertThat((String) mail.getContent())
                .contains(rig.engine().dictionary().toString())
                .doesNotContain("classified");
        assertThat(monitor().alertSettings() + " " + monitor().eventsAfter(0, 100))
                .doesNotContain(PASSWORD);
    }

    @Test
    void aTestSaysWhatIsWrongAndSendsNothingToAServerThatIsNotProven() {
        serve(smtp -> smtp.serverSocketFactory(
                        () -> tls.getServerSocketFactory().createServerSocket())
                .requireAuth());

        assertThat(test(settings("localhost", Security.TLS, "dba", null), PASSWORD)
                        .message())
                .contains("not trusted");
        assertThat(test(settings("127.0.0.1", Security.TLS, "dba", certificate), PASSWORD)
                        .message())
                .contains("another name");
        assertThat(test(settings("localhost", Security.TLS, "dba", certificate), "wrong")
                        .message())
                .contains("refused the login");
        assertThat(inbox).isEmpty();

        assertThat(test(settings("localhost", Security.TLS, "dba", certificate), PASSWORD))
                .isNull();
        assertThat(inbox).hasSize(1);
        assertThat(monitor().alertsAfter(0)).isEmpty();

        server.stop();
        assertThat(test(settings("localhost", Security.TLS, "dba", certificate), PASSWORD)
                        .message())
                .contains("did not answer");
    }

    @Test
    void aPasswordNeverTravelsInTheClear() {
        serve(smtp -> smtp);

        assertThat(test(settings("localhost", Security.STARTTLS, "dba", null), PASSWORD)
                        .message())
                .contains("does not offer STARTTLS");
        assertThatThrownBy(() -> monitor().setAlertSettings(settings("localhost", Security.NONE, "dba", null)))
                .hasMessageContaining("plain text");
        assertThat(test(settings("localhost", Security.NONE, "", null), "")).isNull();
    }

    private void serve(UnaryOperator<SMTPServer.Builder> how) {
        server = how.apply(SMTPServer.port(0)
                        .bindAddress(InetAddress.getLoopbackAddress())
                        .hostName("localhost")
                        .insertReceivedHeaders(false)
                        .authenticationHandlerFactory(new EasyAuthenticationHandlerFactory((user, password, _) -> {
                            if (!user.equals("dba") || !password.equals(PASSWORD)) {
                                throw new LoginFailedException();
                            }
                        }))
                        .messageHandler((_, _, _, data) -> inbox.add(data)))
                .build();
        server.start();
        port = server.getPortAllocated();
    }

    private AlertSettings settings(String host, Security security, String user, Path authority) {
        MailSettings mail = new MailSettings(
                host + ":" + port,
                security,
                user,
                "",
                List.of("a@example.com; Bo <b@example.com>"),
                authority == null ? "" : authority.toString());
        return new AlertSettings(true, Duration.ofHours(1), Duration.ofHours(1), 0, "", List.of(), mail);
    }

    private Problem test(AlertSettings settings, String password) {
        return monitor().sendTestAlert(settings, password).getFirst().problem();
    }

    private Monitor monitor() {
        return rig.engine().monitor();
    }
}
