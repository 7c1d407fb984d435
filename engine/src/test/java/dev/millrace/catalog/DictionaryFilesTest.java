package dev.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DictionaryFilesTest {
    private final Disk disk = new LocalDisk();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "publisher/shop",
                "subscriber/shop",
                "dictionaries/empty",
                "dictionaries/extras-before-save",
                "dictionaries/extras-after-save"
            })
    void everySampleIsWrittenBackByteForByte(String sample) throws IOException {
        List<DictionaryRow> rows = new DictionaryFiles(disk, Shared.data("openads/" + sample + ".add"))
                .read()
                .rows();

        new DictionaryFiles(disk, folder.resolve("copy.add")).save(rows);

        assertThat(folder.resolve("copy.add")).hasSameBinaryContentAs(Shared.data("openads/" + sample + ".add"));
        assertThat(folder.resolve("copy.am")).hasSameBinaryContentAs(Shared.data("openads/" + sample + ".am"));
    }

    @Test
    void aLoneMemoDraftIsTheMemoFileThatMatches() throws IOException {
        Path dictionary = sample();
        Files.move(folder.resolve("shop.am"), folder.resolve("shop.am.new"));
        Files.copy(Shared.data("openads/dictionaries/empty.am"), folder.resolve("shop.am"));

        assertThat(Catalog.read(disk, dictionary).subscriptions()).hasSize(2);
        assertThat(folder.resolve("shop.am.new")).exists();
    }

    @Test
    void whileBothDraftsExistTheOldPairCounts() throws IOException {
        Path dictionary = sample();
        Files.writeString(folder.resolve("shop.add.new"), "half");
        Files.writeString(folder.resolve("shop.am.new"), "half");

        assertThat(Catalog.read(disk, dictionary).subscriptions()).hasSize(2);
    }

    @Test
    void aMissingOrForeignMemoFileIsDamageAndNotEmptiness() throws IOException {
        Path dictionary = sample();
        Files.delete(folder.resolve("shop.am"));
        assertThat(refusal(dictionary).message()).contains(".am file is missing");

        Files.write(folder.resolve("shop.am"), new byte[1 << 16]);
        assertThat(refusal(dictionary).message()).contains("does not belong");
    }

    @Test
    void upperCaseNamesFromWindowsAreFound() throws IOException {
        Files.move(sample(), folder.resolve("SHOP.ADD"));
        Files.move(folder.resolve("shop.am"), folder.resolve("SHOP.AM"));

        assertThat(Catalog.read(disk, folder.resolve("SHOP.ADD")).articles()).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({
        "ADS Data Dictionary, SAP_DICTIONARY, folder of tables",
        "# OpenADS Data Dictionary, DICTIONARY_DAMAGED, early text format",
        "OADD, DICTIONARY_DAMAGED, sectioned",
        "Advantage Table and then other lengths than ours, DICTIONARY_DAMAGED, ordinary ADT table",
        "Advantage Table, DICTIONARY_DAMAGED, cut short",
        "'', DICTIONARY_DAMAGED, no data dictionary"
    })
    void otherFilesCalledAddAreNamed(String start, Code code, String words) throws IOException {
        Problem problem = refusal(Files.writeString(folder.resolve("other.add"), start));

        assertThat(problem.code()).isEqualTo(code);
        assertThat(problem.toString()).contains(words);
        assertThat(folder.resolve("other.millrace")).doesNotExist();
    }

    @Test
    void garbageGivesAProblemOrDefinitionsAndNothingElse() throws IOException {
        Path dictionary = sample();
        Random random = new Random(7);
        int refused = 0;
        for (int round = 0; round < 400; round++) {
            Path file = folder.resolve(round % 2 == 0 ? "shop.add" : "shop.am");
            byte[] good = Files.readAllBytes(file);
            byte[] bad = good.clone();
            random.ints(12, 0, bad.length).forEach(at -> bad[at] = (byte) random.nextInt());
            Files.write(file, bad);
            try {
                Catalog.read(disk, dictionary);
            } catch (ProblemException named) {
                assertThat(named.code()).isEqualTo(Code.DICTIONARY_DAMAGED);
                refused++;
            }
            Files.write(file, good);
        }
        assertThat(refused).isPositive();
    }

    @Test
    void textIsQuotedSoThatOpenAdsReadsItBack() {
        FlatJson json = FlatJson.parse("{\"list\":[1,2],\"n\":\"7\"}").orElseThrow();

        json.setNumber("n", "7").set("comment", "\b\f\"é\\\n");

        assertThat(DictionaryRow.text(json.raw()))
                .isEqualTo("{\"n\":\"7\",\"comment\":\"\\u0008\\u000c\\\"é\\\\\\n\",\"list\":[1,2]}");
        assertThat(json.text("comment")).isEqualTo("\b\f\"é\\\n");
    }

    private Path sample() {
        return Shared.copy("openads/publisher", folder).resolve("shop.add");
    }

    private Problem refusal(Path dictionary) {
        return catchThrowableOfType(
                        ProblemException.class, () -> Catalog.open(disk, dictionary, StateFolder.of(dictionary)))
                .problem();
    }
}
