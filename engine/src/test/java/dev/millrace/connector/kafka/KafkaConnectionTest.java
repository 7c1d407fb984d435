package dev.millrace.connector.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.millrace.api.Millrace;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.Events;
import dev.millrace.testing.KafkaBroker;
import dev.millrace.testing.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

class KafkaConnectionTest {
    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(strings = {"", "sasl.mechanism=SCRAM-SHA-512"})
    void aLoginComesFromThePasswordStoreAndNeverReachesTheDictionary(String mechanism) throws Exception {
        KafkaBroker broker = KafkaBroker.shared();
        broker.admin()
                .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                        KafkaBroker.USER,
                        new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096),
                        KafkaBroker.PASSWORD)))
                .all()
                .get();
        String prefix = broker.newPrefix();
        try (Rig rig = new Rig(home)) {
            Files.writeString(rig.dictionary().resolveSibling("Client.properties"), broker.trust() + mechanism);
            rig.published("people", "ID N5").append(1);
            rig.subscribe(
                    "feed",
                    "kafka://%s:%s@127.0.0.1:%d/%s?properties=client.properties"
                            .formatted(KafkaBroker.USER, KafkaBroker.PASSWORD, broker.loginPort(), prefix));

            rig.settle();

            assertThat(Events.brief(broker.events(prefix + ".people"))).containsExactly("r 1");
            for (String file : List.of("shop.add", "shop.am")) {
                assertThat(rig.dictionary().resolveSibling(file))
                        .content(StandardCharsets.ISO_8859_1)
                        .doesNotContain("cret");
            }
        }
    }

    @Test
    void noTwoTablesShareATopicAndOneThatKafkaWouldRefuseIsNamed() {
        KafkaAddress address = KafkaAddress.parse("kafka://127.0.0.1/shop");

        assertThat(Stream.of("a b", "a_u0020b", "last_update", "😀").map(address::topicOf))
                .containsExactly("shop.a_u0020b", "shop.a_u005fu0020b", "shop.last_update", "shop._ud83d_ude00");
        assertThat(address.topicOf("x".repeat(244))).hasSize(249);
        assertThatThrownBy(() -> address.topicOf("я".repeat(41))).hasMessageContaining("Kafka allows 249");
    }

    @Test
    void aCompareIsRefusedWithoutConnecting() {
        try (Rig rig = new Rig(home)) {
            rig.subscribe("feed", "kafka://127.0.0.1:" + KafkaBroker.closedPort());
            rig.engine().replication().pause("feed");

            assertThatThrownBy(() -> rig.repairs().compare("feed")).hasMessageContaining("cannot compare");
        }
    }

    @Test
    void aWrongPasswordIsNamedAndNotQuoted() throws IOException {
        Files.writeString(home.resolve("c"), KafkaBroker.shared().trust());
        // A program that embeds the engine may well keep the client's log, which our own leaves out.
        ch.qos.logback.classic.Logger clients =
                (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("org.apache.kafka");
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        clients.addAppender(log);
        Problem problem;
        try {
            problem = failure(
                    "kafka://feeder@127.0.0.1:%d?properties=c"
                            .formatted(KafkaBroker.shared().loginPort()),
                    "mistyped");
        } finally {
            clients.detachAppender(log);
        }

        assertThat(List.copyOf(log.list).toString())
                .contains("sasl.jaas.config")
                .doesNotContain("mistyped", "changeit");

        assertThat(problem.code()).isEqualTo(Code.LOGIN_FAILED);
        assertThat(problem.toString()).contains("refused the login").doesNotContain("mistyped");
    }

    @Test
    void aPasswordIsNotSentToABrokerWhoseCertificateIsUnknownOrForAnotherHost() throws IOException {
        int port = KafkaBroker.shared().loginPort();
        Files.writeString(home.resolve("c"), KafkaBroker.shared().trust());

        assertThat(List.of(
                        "kafka://feeder@127.0.0.1:" + port, "kafka://feeder@localhost:%d?properties=c".formatted(port)))
                .allSatisfy(address -> assertThat(
                                failure(address, KafkaBroker.PASSWORD).message())
                        .startsWith("TLS with"));
    }

    @Test
    void aClosedPortAndASilentOneAreBothWaitedFor() throws IOException {
        Problem refused = failure("kafka://127.0.0.1:" + KafkaBroker.closedPort(), "");
        assertThat(refused.code()).isEqualTo(Code.TARGET_UNREACHABLE);
        assertThat(refused.message()).contains("refused");

        Files.writeString(home.resolve("c"), "request.timeout.ms=200\ndefault.api.timeout.ms=300");
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            assertThat(failure("kafka://127.0.0.1:%d?properties=c".formatted(silent.getLocalPort()), "")
                            .code())
                    .isEqualTo(Code.TARGET_UNREACHABLE);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kafka://",
                "kafka://a:0",
                "kafka://a:99999",
                "kafka://a,,b",
                "kafka://a/b/c",
                "kafka://a/b c",
                "kafka://a?ssl.key.password=hush"
            })
    void aBadAddressIsRefusedWithoutBeingQuoted(String address) {
        assertThatThrownBy(() -> KafkaAddress.parse(address))
                .hasMessageContaining("kafka://host:port")
                .hasMessageNotContaining("hush");
    }

    @ParameterizedTest
    @CsvSource({
        "request.timeout.ms=hush, request.timeout.ms",
        "compression.type=zstd, gzip",
        "'\uFEFFRequest.Timeout.ms=hush', request.timeout.ms",
        "ssl.truststore.location=C:\\users\\hush, forward slashes",
        "ssl.truststore.location=C:\\certs\\hush, single backslashes",
        "'security.protocol=SASL_PLAINTEXT\nsasl.jaas.config=module hush;', properties file"
    })
    void aBadPropertiesFileIsRefusedWithoutItsValues(String content, String hint) throws IOException {
        Files.writeString(home.resolve("c"), content);

        assertThat(failure(KafkaBroker.shared().address("any") + "?properties=c", "")
                        .toString())
                .contains(hint)
                .doesNotContain("hush");
    }

    private Problem failure(String address, String password) {
        return Assertions.assertThrows(
                        ProblemException.class, () -> Millrace.load().testConnection(home, address, "", password))
                .problem();
    }
}
