package dev.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Edit;
import dev.millrace.api.Subscription;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PasswordsTest extends CatalogFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://me:pw@host/db                       | postgresql://me@host/db               | pw
            postgresql://me:p@s/s:w#rd?@host:5432/db         | postgresql://me@host:5432/db          | p@s/s:w#rd?
            postgresql://me:a%40b+c@host/db?ssl=true         | postgresql://me@host/db?ssl=true      | a@b+c
            mariadb://me:100%@host/db                        | mariadb://me@host/db                  | 100%
            postgresql://me:a?b=c@host/db                    | postgresql://me@host/db               | a?b=c
            jdbc:postgresql://host/db?Password=p@w&user=me   | jdbc:postgresql://host/db?user=me     | p@w
            jdbc:mariadb://host:3306/db?user=a@b&password=pw | jdbc:mariadb://host:3306/db?user=a@b  | pw
            postgresql://me@[::1]:5432/db                    | postgresql://me@[::1]:5432/db         | ''
            postgresql://me@corp@host:5432/db                | postgresql://me@corp@host:5432/db     | ''
            file://C:/copies/a@b                             | file://C:/copies/a@b                  | ''
            C:\\copies\\a@b                                  | C:\\copies\\a@b                       | ''
            """)
    void aPasswordIsTakenOutOfAnAddress(String typed, String address, String password) {
        assertThat(TargetAddress.parse(typed))
                .returns(address, TargetAddress::address)
                .returns(password, TargetAddress::password);
    }

    @Test
    void aPasswordIsInOneFileThatOnlyItsOwnerReads() throws IOException {
        catalog.apply(new Edit.CreateSubscription(Subscription.of("db", "sales", "postgresql://me:hunter2@host/db")));

        Path file = StateFolder.of(dictionary).resolve("passwords.json");
        assertThat(subscription("db").target()).isEqualTo("postgresql://me@host/db");
        assertThat(reopened().password("DB")).isEqualTo("hunter2");
        assertThat(filesWith("hunter2")).containsExactly(file);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(StateFolder.of(dictionary))))
                .isEqualTo("rwx------");

        catalog.apply(new Edit.DropSubscription("db"));
        assertThat(filesWith("hunter2")).isEmpty();
    }

    @Test
    void oneThatAnotherProgramLeftInAnAddressIsUsedButNotShownOrCopied() throws IOException {
        anotherProgramReplaces("tcp://", "tcp://me:hunter2@");

        catalog.refresh();

        assertThat(catalog.definitions().toString()).doesNotContain("hunter2");
        assertThat(catalog.password("standby")).isEqualTo("hunter2");
        assertThat(filesWith("hunter2")).containsExactly(folder.resolve("shop.am"));
    }

    private List<Path> filesWith(String text) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
                    found.add(file);
                }
            }
        }
        return found;
    }
}
