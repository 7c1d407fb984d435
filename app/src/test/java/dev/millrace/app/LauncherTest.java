package dev.millrace.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Shared;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LauncherTest {
    @ParameterizedTest
    @CsvSource({"dpkg, 0", "no-such-package, 1"})
    void onlyAPackageThatIsMissingIsTakenForMissing(String name, int exitCode) throws Exception {
        Shared.require(Files.isExecutable(Path.of("/usr/bin/dpkg-query")), "Debian's package tools");

        Process asking = new ProcessBuilder(
                        "bash", "-euo", "pipefail", "-c", "source installer/common.sh; is_installed \"$0\"", name)
                .directory(Shared.checkout().toFile())
                .start();

        assertThat(asking.waitFor()).isEqualTo(exitCode);
    }
}
