package dev.millrace.runtime.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class WindowsNamesTest {
    @Test
    void aServicesSidIsTheOneThatWindowsGivesIt() {
        assertThat(ServiceControl.sidOfService("TrustedInstaller"))
                .isEqualTo("S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464");
    }

    @Test
    void wordsStayWholeOnACommandLine() {
        assertThat(CommandLines.of(List.of("C:\\Program Files\\", "a\\\"b", "")))
                .isEqualTo("\"C:\\Program Files\\\\\" \"a\\\\\\\"b\" \"\"");
    }
}
