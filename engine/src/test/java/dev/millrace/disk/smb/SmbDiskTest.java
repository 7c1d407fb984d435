package dev.millrace.disk.smb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.Disk.Access;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.DiskFile.Span;
import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.LocalDisk;
import dev.millrace.disk.LockedRangeException;
import dev.millrace.disk.SharePath;
import dev.millrace.testing.DelayingProxy;
import dev.millrace.testing.RawDbf;
import dev.millrace.testing.SambaServer;
import dev.millrace.testing.ShareProgram;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SmbDiskTest {
    private static final ShareLogin LOGIN = new ShareLogin(SambaServer.USER, SambaServer.PASSWORD, false);

    private final SambaServer.Folder folder = SambaServer.shared().newFolder();
    private final SharePath place = SharePath.parse(folder.place());
    private final Disk disk = diskAt(place, LOGIN);

    @Test
    void readsAndWritesAsALocalDiskDoes() throws IOException {
        Random random = new Random(7);
        Path twin = folder.local().resolve("twin");
        try (DiskFile ours = disk.open(place.resolve("Größe.dbf"), Access.CREATE);
                DiskFile local = new LocalDisk().open(twin, Access.CREATE)) {
            for (int step = 0; step < 60; step++) {
                long position = random.nextInt(1 << 20);
                byte[] bytes = new byte[random.nextInt(step % 4 == 0 ? 1 << 20 : 300)];
                random.nextBytes(bytes);
                for (DiskFile file : List.of(ours, local)) {
                    if (step % 7 == 6) {
                        file.truncate(position);
                    } else {
                        file.write(position, bytes);
                    }
                }
                long from = random.nextInt(2 << 20);
                ByteBuffer expected =
                        ByteBuffer.allocate(random.nextInt(1 << 20) + 3).position(3);
                ByteBuffer actual = ByteBuffer.allocate(expected.capacity()).position(3);
                assertThat(ours.read(from, actual)).isEqualTo(local.read(from, expected));
                assertThat(actual.flip().mismatch(expected.flip())).isEqualTo(-1);
                assertThat(ours.size()).isEqualTo(local.size());
            }
            ours.sync();
        }
        assertThat(Files.mismatch(twin, folder.local().resolve("Größe.dbf"))).isEqualTo(-1);
    }

    @Test
    void makesListsRenamesAndDeletesInAnyLetterCase() throws IOException {
        Path inner = place.resolve("a/b");
        disk.createFolder(inner);
        disk.replace(inner.resolve("Note"), bytes("one"));
        String first = disk.stat(inner.resolve("NOTE")).orElseThrow().identity();
        disk.replace(inner.resolve("Note"), bytes("three"));

        assertThat(folder.local().resolve("a/b/Note")).hasContent("three");
        assertThat(disk.list(inner).toString()).isEqualTo("[" + folder.place() + "/a/b/Note]");
        assertThat(disk.stat(inner.resolve("note")).orElseThrow())
                .returns(5L, Disk.Stamp::size)
                .doesNotReturn(first, Disk.Stamp::identity);
        assertThat(disk.stat(
                        List.of(inner, place.getRoot(), place.resolve("no/file"), inner.resolve("N*"), folder.local())))
                .map(stamp -> stamp.map(Disk.Stamp::folder))
                .containsExactly(
                        Optional.of(true), Optional.of(true), Optional.empty(), Optional.empty(), Optional.of(true));

        disk.delete(inner.resolve("note"));
        disk.delete(inner.resolve("note"));
        disk.delete(inner);
        assertThat(folder.local().resolve("a")).isEmptyDirectory();
        assertThatThrownBy(() -> disk.open(inner, Access.READ)).isInstanceOf(NoSuchFileException.class);
    }

    @Test
    void manyFilesAreLookedUpInOneListing() throws IOException {
        List<Path> paths = IntStream.range(0, 300)
                .<Path>mapToObj(i -> place.resolve("T" + i))
                .toList();
        for (int i = 0; i < 299; i++) {
            Files.write(folder.local().resolve("t" + i), new byte[i]);
        }
        List<Optional<Disk.Stamp>> stamps = disk.stat(paths);

        assertThat(stamps.get(17)).isEqualTo(disk.stat(paths.get(17)));
        assertThat(stamps.get(298).orElseThrow().size()).isEqualTo(298);
        assertThat(stamps.getLast()).isEmpty();
    }

    @Test
    void aReplacementGetsTheOldFilesRights() throws IOException {
        Files.setPosixFilePermissions(
                Files.createFile(folder.local().resolve("old")), PosixFilePermissions.fromString("rw-rw-rw-"));
        disk.replace(place.resolve("new"), bytes(""));

        assertThat(disk.copyRights(place.resolve("old"), place.resolve("new"))).isTrue();
        assertThat(PosixFilePermissions.toString(
                        Files.getPosixFilePermissions(folder.local().resolve("new"))))
                .matches("(rw.){3}");
    }

    @Test
    void locksAreTestedByReadingAndTakenAllOrNone() throws IOException {
        Path table = table();
        long high = 0x7F00000000000001L;
        try (ShareProgram program = new ShareProgram(folder);
                ShareProgram.Use use = program.use("t.dbf");
                DiskFile reader = disk.open(table, Access.READ);
                DiskFile writer = disk.open(table, Access.WRITE)) {
            List<Span> spans =
                    List.of(new Span(1_000_000_001L, 1), new Span(0x40000000L, 90_000_000), new Span(high, 1));
            assertThat(reader.isAnyLocked(spans)).isFalse();
            for (long position : new long[] {0x40000000L + 89_999_999, high}) {
                assertThat(use.lockBytes(position, 1)).isTrue();
                assertThat(reader.isAnyLocked(spans)).isTrue();
                assertThat(writer.tryLock(spans, false)).isNull();
                assertThat(use.lockBytes(1_000_000_001L, 1)).isTrue();
                use.unlockBytes(1_000_000_001L, 1);
                use.unlockBytes(position, 1);
            }
            for (int round = 0; round < 70; round++) {
                List<DiskFile.Lock> locks = Objects.requireNonNull(writer.tryLock(spans, false));
                assertThat(use.lockBytes(high, 1)).isFalse();
                assertThat(reader.isLocked(high, 1)).isTrue();
                assertThat(writer.isLocked(high, 1)).isFalse();
                writer.unlock(locks);
                assertThat(reader.isLocked(high, 1)).isFalse();
            }

            assertThat(use.lockBytes(0, 1)).isTrue();
            assertThatThrownBy(() -> reader.read(0, 10)).isInstanceOf(LockedRangeException.class);
            assertThatThrownBy(() -> writer.write(0, new byte[1])).isInstanceOf(LockedRangeException.class);
        }
    }

    @Test
    void shareModesHoldBothWays() throws IOException {
        Path table = table();
        try (ShareProgram program = new ShareProgram(folder)) {
            try (ShareProgram.Use _ = program.tryExclusive("t.dbf").orElseThrow()) {
                assertThatThrownBy(() -> disk.open(table, Access.READ)).isInstanceOf(FileInUseException.class);
                assertThat(disk.exists(table)).isTrue();
            }
            try (DiskFile writer = disk.open(table, Access.WRITE)) {
                assertThat(program.tryExclusive("t.dbf")).isEmpty();
                try (ShareProgram.Use _ = program.use("t.dbf")) {
                    assertThat(writer.tryShare(true)).isFalse();
                    assertThat(writer.size()).isPositive();
                }
                assertThat(writer.tryShare(true)).isTrue();
                assertThatThrownBy(() -> program.use("t.dbf")).isInstanceOf(RuntimeException.class);
            }
        }
    }

    @Test
    void aReaderStepsAsideForAnExclusiveOpenAndForAPack() throws IOException {
        Path table = table();
        try (ShareProgram program = new ShareProgram(folder)) {
            try (DiskFile reader = disk.open(table, Access.READ)) {
                program.tryExclusive("t.dbf").orElseThrow().close();
                assertThatThrownBy(reader::size).isInstanceOf(FileInUseException.class);
            }
            try (DiskFile reader = disk.open(table, Access.READ)) {
                program.pack("t.dbf");
                assertThatThrownBy(reader::size).isInstanceOf(FileInUseException.class);
            }
        }
    }

    @Test
    void aReaderGoesOnBesideWritesAndIsThenStillInNobodysWay() throws IOException {
        Path table = table();
        try (ShareProgram program = new ShareProgram(folder);
                DiskFile reader = disk.open(table, Access.READ)) {
            long last = reader.size() - 2;
            try (ShareProgram.Use use = program.use("t.dbf")) {
                for (char letter = 'a'; letter <= 'z'; letter++) {
                    use.write(last, bytes("" + letter));
                    assertThat(reader.read(last, 1)).isEqualTo(bytes("" + letter));
                }
            }
            program.tryExclusive("t.dbf").orElseThrow().close();
        }
    }

    @Test
    void withNoLeaseAnIdleReaderLetsGoAndNoticesAReplacedFile() throws IOException {
        table();
        SharePath unleased = SharePath.parse(folder.place().replace("/data/", "/unleased/"));
        try (ShareProgram program = new ShareProgram(folder);
                DiskFile reader = diskAt(unleased, LOGIN).open(unleased.resolve("t.dbf"), Access.READ)) {
            await().pollInSameThread()
                    .until(() -> program.tryExclusive("t.dbf"), Optional::isPresent)
                    .orElseThrow()
                    .close();
            assertThat(reader.read(0, 1)).containsExactly(3);
            await().pollInSameThread()
                    .until(() -> program.tryExclusive("t.dbf"), Optional::isPresent)
                    .orElseThrow()
                    .close();
            program.pack("t.dbf");
            assertThatThrownBy(reader::size).isInstanceOf(FileInUseException.class);
        }
    }

    @Test
    void aLostConnectionKeepsItsWriterFromGoingOnWithoutLocks() throws IOException {
        table();
        try (DelayingProxy line = new DelayingProxy(":" + folder.server().port(), Duration.ZERO);
                ShareProgram program = new ShareProgram(folder);
                ShareProgram.Use use = program.use("t.dbf")) {
            SharePath far = SharePath.parse(line.before("smb://127.0.0.1:0") + "/data/" + folder.name());
            Disk cutOff = diskAt(far, LOGIN);
            try (DiskFile writer = cutOff.open(far.resolve("t.dbf"), Access.WRITE)) {
                assertThat(writer.tryLock(5000, 1, false)).isNotNull();
                line.cut();
                await().pollInSameThread().until(() -> use.lockBytes(5000, 1));

                assertThat(problemOf(() -> writer.write(0, new byte[1])).code()).isEqualTo(Code.TARGET_UNREACHABLE);
                assertThat(problemOf(() -> cutOff.replace(far.resolve("t.dbf"), new byte[1])))
                        .hasMessageContaining("was lost");
            }
            assertThat(cutOff.readAll(far.resolve("t.dbf"))).startsWith(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"anna", "SHOP\\anna", "SHOP;anna", "ANNA"})
    void logsOnToAShareThatDemandsEncryption(String account) throws IOException {
        table();
        SharePath secret = SharePath.parse(folder.place().replace("/data/", "/secret/"));

        assertThat(diskAt(secret, new ShareLogin(account, SambaServer.PASSWORD, true))
                        .readAll(secret.resolve("t.dbf")))
                .isEqualTo(Files.readAllBytes(folder.local().resolve("t.dbf")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"server smb encrypt = off", "server max protocol = SMB2_10", "server max protocol = SMB2_02"})
    void signsWhereTheServerCannotEncrypt(String setting) throws IOException {
        try (SambaServer old = SambaServer.start(setting, "server signing = mandatory")) {
            SharePath there = SharePath.parse(old.newFolder().place());
            byte[] content = new byte[700_000];
            new Random(1).nextBytes(content);
            diskAt(there, LOGIN).replace(there.resolve("f"), content);

            assertThat(Arrays.mismatch(diskAt(there, LOGIN).readAll(there.resolve("f")), content))
                    .isEqualTo(-1);
            assertThat(problemOf(() -> diskAt(there, new ShareLogin(LOGIN.account(), LOGIN.password(), true))
                            .list(there)))
                    .hasMessageContaining("does not encrypt");

            old.kill();
            await().pollInSameThread()
                    .untilAsserted(() -> assertThat(
                                    problemOf(() -> diskAt(there, LOGIN).list(there)))
                            .hasMessageContaining("No file server answers at 127.0.0.1, port " + old.port()));
        }
    }

    @Test
    void refusalsNameTheirCauseAndNoPassword() {
        ProblemException wrong = problemOf(
                () -> diskAt(place, new ShareLogin("anna", "hunter2", false)).list(place));
        assertThat(wrong.code()).isEqualTo(Code.LOGIN_FAILED);
        assertThat(wrong.problem().toString()).contains("refuses the user anna").doesNotContain("hunter2");

        SharePath absent = SharePath.parse(folder.place().replace("/data/", "/daten/"));
        assertThat(problemOf(() -> diskAt(absent, LOGIN).list(absent))).hasMessageContaining("has no share daten");

        SharePath readOnly = SharePath.parse(folder.place().replace("/data/", "/readonly/"));
        assertThatThrownBy(() -> diskAt(readOnly, LOGIN).replace(readOnly.resolve("f"), new byte[1]))
                .isInstanceOf(AccessDeniedException.class);
    }

    private Path table() throws IOException {
        new RawDbf(3)
                .field("NAME", 'C', 5)
                .record(" one")
                .record("*two")
                .write(folder.local().resolve("t.dbf"));
        return place.resolve("t.dbf");
    }

    private static Disk diskAt(SharePath place, ShareLogin login) {
        return new SmbDisk(new LocalDisk(), place, ShareSide.TARGET, () -> login);
    }

    private static ProblemException problemOf(IORunnable work) {
        try {
            work.run();
        } catch (IOException failed) {
            return ProblemException.io("use the share", failed);
        }
        throw new AssertionError("it worked");
    }

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
