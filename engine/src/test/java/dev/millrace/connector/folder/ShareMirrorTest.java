package dev.millrace.connector.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.DelayingProxy;
import dev.millrace.testing.SambaServer;
import dev.millrace.testing.ShareProgram;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Mirrors from and to a real Samba server, beside a program that is another client of it. */
class ShareMirrorTest {
    private static final int NAME = 5;

    private final Millrace millrace = Millrace.load();
    private final SambaServer.Folder share = SambaServer.shared().newFolder();
    private final ShareProgram program = new ShareProgram(share);

    @TempDir
    Path home;

    private Path local;
    private Mirror mirror;

    @BeforeEach
    void makeFolder() throws IOException {
        local = Files.createDirectory(home.resolve("local"));
    }

    @AfterEach
    void close() throws IOException {
        if (mirror != null) {
            mirror.engine().close();
        }
        program.close();
    }

    @Test
    void capturesWhatAProgramDoesWhileItKeepsItsTableOpen() throws IOException {
        customers(share.local());
        start(plan(share.address(), local.toString()));
        try (ShareProgram.Use use = program.useCaching("customers.dbf")) {
            use.replace(1, NAME, "Anna ");
            awaitRows(local, "1|Anna", "2|two", "3|three");

            assertThat(use.lock(2)).isTrue();
            use.replace(2, NAME, "half ");
            use.replace(3, NAME, "Carl ");
            awaitRows(local, "1|Anna", "2|two", "3|Carl");
            use.replace(2, NAME, "Berta");
            use.unlock(2);
            use.append("    4Dora");
            use.replace(1, 0, "*");
            awaitRows(local, "2|Berta", "3|Carl", "4|Dora");
        }
        program.pack("customers.dbf");
        try (ShareProgram.Use use = program.tryExclusive("customers.dbf").orElseThrow()) {
            use.replace(1, NAME, "Bea  ");
            assertThat(process().state()).isNotEqualTo(SubscriptionStatus.State.STOPPED);
        }
        awaitRows(local, "2|Bea", "3|Carl", "4|Dora");

        assertEqual();
        assertThat(share.local().toFile().list()).containsExactly("customers.dbf");
    }

    @Test
    void aCachedWriteIsFlushedByOurLook() throws IOException {
        customers(share.local());
        start(plan(share.address(), local.toString()));
        ShareProgram.Use use = program.useCaching("customers.dbf");
        use.replace(1, NAME, "Anna ");
        assertThat(use.cachedWrites()).isOne();

        awaitRows(local, "1|Anna", "2|two", "3|three");
    }

    @Test
    void thePasswordIsKeptInOnePrivateFileAndNeedNotBeGivenAgain() throws IOException {
        customers(share.local());
        start(plan(share.address(), local.toString()));
        mirror.engine().close();
        assertThatThrownBy(() -> start(plan(share.addressAt(share.server().port(), "unleased"), local.toString())))
                .hasMessageContaining("follows the share");
        start(plan(share.place().replace("//", "//SHOP;anna@"), local.toString()));

        assertEqual();
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(Files::isRegularFile).filter(ShareMirrorTest::holdsPassword))
                    .map(file -> file.getFileName().toString())
                    .containsExactly("source.json");
        }
    }

    @Test
    void aWrongLoginOrFolderIsRefusedAndLeavesNothing() {
        assertThatThrownBy(() -> start(plan(share.address().replace("s3cret", "wrong"), local.toString())))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refused -> assertThat(refused.code()).isEqualTo(Code.SOURCE_LOGIN_FAILED))
                .hasMessageNotContaining("wrong");
        assertThatThrownBy(() -> start(plan(share.place(), local.toString()))).hasMessageContaining("names no user");
        assertThatThrownBy(() -> start(plan(share.address() + "/none", local.toString())))
                .hasMessageContaining(share.place() + "/none is no folder");
        assertThatThrownBy(() -> start(plan(share.address(), share.address() + "/Copy")))
                .hasMessageContaining("inside the source");
        assertThat(home.resolve("shop.add")).doesNotExist();
    }

    @Test
    void theSourceUnderAnotherNameIsNoTarget() {
        customers(share.local());
        String otherShare = share.addressAt(share.server().port(), "unleased");
        for (String target : List.of(
                share.local().toString(),
                share.local().resolve("copy").toString(),
                otherShare,
                share.address().replace("127.0.0.1", "localhost") + "/copy/deep")) {
            assertThatThrownBy(() -> millrace.mirror(plan(share.address(), target)))
                    .hasMessageContaining("inside the source");
        }
        assertThatThrownBy(() -> millrace.mirror(plan(share.local().toString(), otherShare)))
                .hasMessageContaining("inside the source");
        assertThat(share.local().toFile().list()).containsExactly("customers.dbf");
    }

    @Test
    void aSubscriptionThatIsPointedAtItsOwnSourceStops() {
        customers(share.local());
        start(plan(share.address(), local.toString()));
        for (String target :
                List.of(share.local().toString(), share.addressAt(share.server().port(), "unleased"))) {
            Subscription moved = engine().setup().definitions().subscriptions().getFirst().toBuilder()
                    .target(target)
                    .build();
            engine().setup().apply(new Edit.AlterSubscription(moved.name(), moved));
            engine().replication().resume(moved.name());

            assertThat(awaitProblem(Code.TARGET_UNFIT).message()).contains("the source's own file");
        }
    }

    @Test
    void writesBesideAProgramAndWaitsForItsLocks() throws IOException {
        TestTables source = customers(local);
        start(plan(local.toString(), share.address()));
        try (ShareProgram.Use use = program.use("customers.dbf")) {
            assertThat(use.lock(2)).isTrue();
            source.update(2, "NAME", "Berta");
            assertThat(awaitProblem(Code.TABLE_LOCKED).message()).contains("customers");
            assertThat(rows(share.local())).contains("2|two");
            use.unlock(2);
            source.append(4, "Dora");
            awaitRows(share.local(), "1|one", "2|Berta", "3|three", "4|Dora");
        }
        try (ShareProgram.Use _ = program.tryExclusive("customers.dbf").orElseThrow()) {
            source.delete(1);
            awaitProblem(Code.TABLE_LOCKED);
        }
        awaitRows(share.local(), "2|Berta", "3|three", "4|Dora");
        assertEqual();
    }

    @Test
    void realTablesWithMemosAndIndexesGoFromShareToShare() throws IOException {
        Shared.copy("tables/shop/cdx-cp1252", share.local());
        SambaServer.Folder copy = share.server().newFolder();
        mirror = millrace.mirror(plan(share.address(), copy.address()));
        assertEqual();
    }

    @Test
    void bothSitesOfATwoWayMirrorMayBeShares() throws IOException {
        SambaServer.Folder branch = share.server().newFolder();
        customers(share.local());
        start(plan(share.address(), branch.address()).toBuilder().twoWay(true).build());
        try (ShareProgram clerk = new ShareProgram(branch);
                ShareProgram.Use atBranch = clerk.use("customers.dbf");
                ShareProgram.Use atHub = program.use("customers.dbf")) {
            atHub.replace(1, NAME, "Anna ");
            atBranch.replace(2, NAME, "Berta");
            atBranch.append("    4Dora");
            awaitRows(share.local(), "1|Anna", "2|Berta", "3|three", "4|Dora");
            awaitRows(branch.local(), "1|Anna", "2|Berta", "3|three", "4|Dora");
        }
        assertEqual();
    }

    @Test
    void aConnectionThatIsCutAnywhereInACommitLosesAndRepeatsNothing() throws IOException {
        TestTables source = customers(local);
        try (DelayingProxy line = new DelayingProxy(":" + share.server().port(), Duration.ZERO)) {
            start(plan(local.toString(), share.addressAt(portOf(line), "data")));
            long before = line.bytesUp();
            source.update(1, "NAME", "n");
            source.append(4, "new");
            awaitRows(share.local(), rows(local).toArray(String[]::new));
            long perCommit = line.bytesUp() - before;

            for (int cut = 1; cut <= 24; cut++) {
                line.after(perCommit * cut / 25, line::cut);
                source.update(1, "NAME", "n" + cut);
                source.append(4 + cut, "new");
                awaitRows(share.local(), rows(local).toArray(String[]::new));
            }
            line.after(Long.MAX_VALUE / 2, () -> {});
            assertEqual();
        }
    }

    @Test
    void aSourceThatIsDownIsWaitedForAndNotTakenForEmpty() throws IOException {
        try (SambaServer own = SambaServer.start()) {
            SambaServer.Folder folder = own.newFolder();
            TestTables source = customers(folder.local());
            start(plan(folder.address(), local.toString()));
            own.kill();
            source.update(1, "NAME", "Anna");
            awaitOutage();
            mirror.engine().close();
            mirror = new Mirror(
                    millrace.open(home.resolve("shop.add")), mirror.subscription(), List.of(), Map.of(), List.of());
            awaitOutage();
            assertThat(rows(local)).containsExactly("1|one", "2|two", "3|three");

            own.restart();
            awaitRows(local, "1|Anna", "2|two", "3|three");
        }
    }

    /** Through the server's own disk, the rewrite would put a new file in place, and the client would write to the old. */
    @Test
    void aRestructureLosesNoWriteOfAClientThatHasTheTableOpen() throws IOException {
        customers(local);
        start(plan(local.toString(), share.local().toString()));
        try (ShareProgram.Use use = program.use("customers.dbf")) {
            Files.delete(local.resolve("customers.dbf"));
            TestTables wider = TestTables.create(local.resolve("customers.dbf"), "ID N4, NAME C5, CITY C5");
            wider.appendAll(List.of(List.of(1, "one", "Ulm"), List.of(2, "two", ""), List.of(3, "three", "")));
            Problem refusal = awaitProblem(Code.TARGET_UNFIT);
            assertThat(refusal.remedy())
                    .contains(
                            "smb://USER@localhost:%d/".formatted(share.server().port()))
                    .contains(share.name());

            use.append("    9kept");
            assertThat(rows(share.local())).contains("9|kept");

            Subscription moved = engine().setup().definitions().subscriptions().getFirst().toBuilder()
                    .target(share.address())
                    .build();
            engine().setup().apply(new Edit.AlterSubscription(moved.name(), moved));
            engine().replication().resume(moved.name());
            awaitProblem(Code.TABLE_LOCKED);
            use.append("   10too");
        }
        awaitRows(share.local(), "1|one|Ulm", "2|two|", "3|three|", "9|kept|", "10|too|");
    }

    private static TestTables customers(Path folder) {
        TestTables table = TestTables.create(folder.resolve("customers.dbf"), "ID N4, NAME C5");
        table.appendAll(List.of(List.of(1, "one"), List.of(2, "two"), List.of(3, "three")));
        return table;
    }

    private MirrorPlan plan(String source, String target) {
        return MirrorPlan.of(source, target).withDictionary(home.resolve("shop.add"));
    }

    private void start(MirrorPlan plan) {
        mirror = millrace.mirror(plan);
        until(status -> status.state() == SubscriptionStatus.State.CAUGHT_UP);
    }

    private Engine engine() {
        return mirror.engine();
    }

    private SubscriptionStatus process() {
        return engine().replication().process().subscriptions().getFirst();
    }

    private SubscriptionStatus until(Predicate<SubscriptionStatus> wanted) {
        return await().atMost(Duration.ofSeconds(30))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(this::process, wanted);
    }

    private Problem awaitProblem(Code code) {
        return until(status -> status.problem() != null && status.problem().code() == code)
                .problem();
    }

    private void awaitOutage() {
        until(status -> status.state() == SubscriptionStatus.State.WAITING
                && String.valueOf(status.problem()).contains("No file server answers at 127.0.0.1"));
    }

    private void awaitRows(Path folder, String... expected) {
        until(_ -> rows(folder).equals(List.of(expected)));
    }

    private void assertEqual() {
        until(status -> status.state() == SubscriptionStatus.State.CAUGHT_UP);
        assertThat(engine().repairs().compare(mirror.subscription()).differenceCount())
                .isZero();
    }

    private static List<String> rows(Path folder) {
        return TestTables.open(folder.resolve("customers.dbf")).rows();
    }

    private static int portOf(DelayingProxy line) {
        return Integer.parseInt(line.before(":").substring(1));
    }

    private static boolean holdsPassword(Path file) {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1).contains("s3cret");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
