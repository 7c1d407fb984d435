package dev.millrace.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowsAddressesTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            file:///C:/My%20Shop,          C:/My Shop
            FILE://C:\\branch,             C:\\branch
            file:C:/branch,                C:/branch
            file://localhost/C:/branch,    C:/branch
            file://server/share/branch,    //server/share/branch
            file:////server/share/branch,  //server/share/branch
            file://///server/share/branch, //server/share/branch
            file://\\\\server\\share,      \\\\server\\share
            file:///srv/a+b/100%,          /srv/a+b/100%
            file://../branch,              ../branch
            C:\\100%25,                    C:\\100%25
            """)
    void aFileAddressGivesItsPath(String address, String path) {
        assertThat(TypedPaths.withoutFileScheme(address)).isEqualTo(path);
    }

    @ParameterizedTest
    @DisabledOnOs(OS.WINDOWS)
    @ValueSource(strings = {"C:\\x.db", "///C:/x.db", "file:///C:/x.db", "\\\\server\\share\\x.db"})
    void aDriveOrShareIsNoTargetElsewhere(String typed) {
        assertThatThrownBy(() -> TypedPaths.ofTarget(typed)).hasMessageContaining("this is not Windows");
    }

    @Test
    void aPasswordThatAnotherMachineProtectedReadsAsNone() {
        assertThat(Secrets.reveal("\0dpapi:AQAAANCMnd8BFdERjHoAwE/Cl+s=")).isEmpty();
        assertThat(Secrets.reveal(Secrets.protect("dpapi:Grüße"))).isEqualTo("dpapi:Grüße");
    }
}
