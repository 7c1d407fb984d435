package dev.millrace.connector.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.disk.LocalDisk;
import dev.millrace.replicate.TargetSpec;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of client properties as people save them. No broker is asked. */
class SavedPropertiesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "security.protocol=SSL\nssl.truststore.location=C:/jürgen/ca.pem\n",
                "\uFEFFsecurity.protocol=SSL\r\nssl.truststore.location=C:/jürgen/ca.pem\r\n\r\n",
                "# Zugang für C:\\kafka\rSecurity.Protocol = SSL\r  SSL.TRUSTSTORE.LOCATION: C\\:/j\\u00fcrgen/ca.pem"
            })
    void eachFormGivesTheSameSettings(String text) throws IOException {
        assertThat(read(text.getBytes(StandardCharsets.UTF_8)))
                .containsEntry("security.protocol", "SSL")
                .containsEntry("ssl.truststore.location", "C:/jürgen/ca.pem");
    }

    @Test
    void backslashesAreTakenOnlyWhereTheyAreDoubled() throws IOException {
        assertThat(read("ssl.truststore.location=C:\\\\certs\\\\ca.pem".getBytes(StandardCharsets.UTF_8)))
                .containsEntry("ssl.truststore.location", "C:\\certs\\ca.pem");
        assertThatThrownBy(() -> read("ssl.truststore.location=C:\\certs\\ca.pem".getBytes(StandardCharsets.UTF_8)))
                .hasMessageContaining("single backslashes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "windows-1252"})
    void anotherEncodingIsRefusedByName(Charset encoding) {
        assertThatThrownBy(() -> read("security.protocol=SSL\nclient.id=jürgen".getBytes(encoding)))
                .hasMessageContaining("UTF-8");
    }

    private Map<String, Object> read(byte[] file) throws IOException {
        Files.write(folder.resolve("client.properties"), file);
        String address = "kafka://broker.invalid?properties=.\\Client.Properties";
        return new ClientSettings(
                        new LocalDisk(), new TargetSpec(address, folder, "", "", ""), KafkaAddress.parse(address))
                .admin();
    }
}
