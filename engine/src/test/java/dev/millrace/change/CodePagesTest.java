package dev.millrace.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CodePagesTest {
    @ParameterizedTest
    @CsvSource({
        "cp850,IBM850",
        "850,IBM850",
        "IBM850,IBM850",
        "' CP-850 ',IBM850",
        "windows-1252,windows-1252",
        "1252,windows-1252",
        "WIN1251,windows-1251",
        "latin1,ISO-8859-1",
        "Latin-1,ISO-8859-1",
        "utf8,UTF-8",
        "cp932,windows-31j",
        "874,x-windows-874",
        "mazovia,Mazovia",
        "'',''"
    })
    void namesAreTakenAsUsersTypeThem(String typed, String name) {
        assertThat(CodePages.canonical(typed)).isEqualTo(name);
        assertThat(CodePages.canonical(name)).isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ansi", "cp99999", "UTF-16", "cp037", "a b"})
    void aNameThatNoTableCanHaveIsRefused(String typed) {
        assertThatThrownBy(() -> CodePages.named(typed))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining(typed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1250",
                "1251",
                "1252",
                "1253",
                "1254",
                "1255",
                "1256",
                "1257",
                "874",
                "437",
                "850",
                "852",
                "866",
                "Mazovia",
                "Kamenicky"
            })
    void everyByteSurvivesARoundTrip(String name) {
        byte[] all = new byte[256];
        IntStream.range(0, all.length).forEach(b -> all[b] = (byte) b);
        CodePage codePage = CodePages.named(name);

        assertThat(codePage.encode(Objects.requireNonNull(codePage.decode(all, 0, all.length))))
                .isEqualTo(all);
    }

    @Test
    void thereAreNoReplacementCharactersOrLookalikes() {
        assertThat(CodePages.named("UTF-8").decode(new byte[] {(byte) 0xC3}, 0, 1))
                .isNull();
        assertThat(CodePages.named("UTF-8").encode("\uD800")).isNull();
        assertThat(CodePages.named("932").encode("¥")).isNull();
    }
}
