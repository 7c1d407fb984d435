package dev.millrace.connector.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.testing.SambaServer;
import dev.millrace.testing.ShareProgram;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Capture over SMB is in no program's way. Too slow for the suite: {@code ./dev test-platforms share} runs it. */
class ShareProof {
    private static final int ROUNDS = Integer.getInteger("millrace.rounds", 10_000);
    private static final int ROWS = 2000;
    private static final int NAME = 7;
    private static final String TABLE = "stock.dbf";

    private final SambaServer.Folder share = SambaServer.shared().newFolder();
    private final ShareProgram program = new ShareProgram(share);
    private final Random random = new Random(1);

    @TempDir
    Path home;

    private Mirror mirror;

    @BeforeEach
    void startCapture() {
        TestTables.create(share.local().resolve(TABLE), "ID N6, NAME C40")
                .appendAll(IntStream.rangeClosed(1, ROWS)
                        .mapToObj(id -> List.of(id, "new"))
                        .toList());
        mirror = Millrace.load()
                .mirror(MirrorPlan.of(share.address(), home.resolve("copy").toString())
                        .withDictionary(home.resolve("shop.add")));
        mirror.engine().replication().process();
        mirror.engine().replication().start(Duration.ofMillis(10));
    }

    @AfterEach
    void theCopyEndsUpEqual() throws IOException {
        try (program;
                var _ = mirror.engine()) {
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> Set.copyOf(TestTables.open(home.resolve("copy").resolve(TABLE))
                                    .rows())
                            .equals(Set.copyOf(TestTables.open(share.local().resolve(TABLE))
                                    .rows())));
        }
    }

    @Test
    void noExclusiveOpenIsRefused() {
        assertThat(refusalsOf("exclusive opens", this::editsExclusively)).isZero();
    }

    @Test
    void noRecordLockIsRefused() {
        try (ShareProgram.Use use = program.use(TABLE)) {
            assertThat(refusalsOf("record locks", round -> editsUnderLock(use, round)))
                    .isZero();
        }
    }

    /**
     * A server grants no lease while a record is locked, so a handle that we open just then can be in the way of an
     * exclusive open that follows at once. It is closed after a moment, and no later attempt may be refused.
     */
    @Test
    void rightAfterALockOnlyTheMomentWithoutALeaseIsInTheWay() {
        int[] atOnce = {0};
        int refused = refusalsOf("locks, each followed by an exclusive open", round -> {
            try (ShareProgram.Use use = program.use(TABLE)) {
                assertThat(editsUnderLock(use, round)).isTrue();
            }
            if (editsExclusively(round)) {
                return true;
            }
            atOnce[0]++;
            LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
            return editsExclusively(round);
        });

        System.out.println(atOnce[0] + " exclusive opens met a handle that had no lease");
        assertThat(refused).isZero();
    }

    private boolean editsUnderLock(ShareProgram.Use use, int round) {
        int record = 1 + random.nextInt(ROWS);
        if (!use.lock(record)) {
            return false;
        }
        use.replace(record, NAME, "locked %-9d".formatted(round));
        use.unlock(record);
        return true;
    }

    private boolean editsExclusively(int round) {
        Optional<ShareProgram.Use> opened = program.tryExclusive(TABLE);
        opened.ifPresent(use -> {
            try (use) {
                use.replace(1 + random.nextInt(ROWS), NAME, "alone %-10d".formatted(round));
            }
        });
        return opened.isPresent();
    }

    /** Capture must get its turns in between, or nothing is proved. */
    private int refusalsOf(String what, IntPredicate granted) {
        long before = applied();
        int refusals = 0;
        for (int round = 0; round < ROUNDS; round++) {
            refusals += granted.test(round) ? 0 : 1;
            LockSupport.parkNanos(Duration.ofMillis(round % 100 == 0 ? 200 : random.nextInt(3))
                    .toNanos());
        }
        long meanwhile = applied() - before;
        System.out.printf("%,d %s: %d refused, %,d changes applied meanwhile%n", ROUNDS, what, refusals, meanwhile);
        assertThat(meanwhile).isGreaterThan(ROUNDS / 10);
        return refusals;
    }

    private long applied() {
        return mirror.engine().replication().status().subscriptions().getFirst().applied();
    }
}
