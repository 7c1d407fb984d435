package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.QueueReader;
import dev.millrace.api.QueueRecord;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.Table;
import dev.millrace.api.TableSession;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A second opener works through the owner's socket as it would in process. */
class AttachTest {
    @TempDir
    Path home;

    private Rig rig;
    private TestTables items;
    private Engine guest;

    @BeforeEach
    void attach() {
        rig = new Rig(home);
        items = rig.published("items", "ID N5, NAME C10, PRICE N8.2, SINCE D, SOLD L");
        rig.engine().replication().process();
        guest = Engine.open(rig.dictionary());
    }

    @AfterEach
    void close() {
        guest.close();
        rig.close();
    }

    @Test
    void aGuestSetsUpRunsAndComparesAndItsLeavingStopsNothing() {
        items.append(1, "bolt", "1.50", "2024-02-29", true);
        guest.setup().apply(new Edit.CreateSubscription(Subscription.of("copy", Rig.PUBLICATION, "../copy")));

        assertThat(guest.isAttached()).isTrue();
        assertThat(guest.replication().process().subscriptions().getFirst().state())
                .isEqualTo(State.CAUGHT_UP);
        assertThat(guest.repairs().compare("copy"))
                .isEqualTo(guest.repairs().lastCompare("copy").orElseThrow());
        assertThat(guest.repairs().stoppedChange("copy")).isEmpty();
        assertThat(guest.setup().definitions())
                .isEqualTo(rig.engine().setup().definitions())
                .isSameAs(guest.setup().definitions());
        assertThat(guest.dictionary()).isEqualTo(rig.engine().dictionary());

        guest.replication().start(Duration.ofMillis(20));
        guest.close();
        items.append(2, "nut");
        Rig.await(
                "the owner copies the row",
                () -> TestTables.open(home.resolve("copy/items.dbf")).rows().size() == 2);
    }

    @Test
    void theOwnerKeepsNoTableOfASessionThatIsClosed() {
        try (TableSession staying = guest.tables().session()) {
            Table kept = staying.open("items");
            Table dropped;
            try (TableSession session = guest.tables().session()) {
                dropped = session.open("items");
            }

            assertThatThrownBy(dropped::recordCount).hasMessageContaining("has been closed");
            assertThat(kept.schema().name()).isEqualTo("items");
        }
    }

    @Test
    void valuesKeepTheirTypesBothWays() {
        try (TableSession session = guest.tables().session()) {
            Table table = session.open("items");
            table.append(Map.of(
                    "ID",
                    7L,
                    "NAME",
                    "Zürich",
                    "PRICE",
                    new BigDecimal("10.50"),
                    "SINCE",
                    LocalDate.of(2024, 2, 29),
                    "SOLD",
                    true));

            assertThat(table.seek(Map.of("ID", 7)).orElseThrow().row().value("PRICE"))
                    .isEqualTo(new BigDecimal("10.50"));
        }
        String select = "SELECT * FROM items";
        assertThat(guest.statements().execute(select))
                .isEqualTo(rig.engine().statements().execute(select));
        try (QueueReader queue = guest.openQueues().getFirst()) {
            assertThat(queue.read(queue.extent().first(), 10))
                    .extracting(QueueRecord::type)
                    .contains("INSERT");
        }
    }

    @Test
    void aGuestsOpenTransactionIsItsOwnAndEndsWithIt() {
        guest.statements().execute("BEGIN TRANSACTION; INSERT INTO items (ID) VALUES (1)");
        rig.sql("INSERT INTO items (ID) VALUES (2)");

        guest.close();

        assertThat(items.rows()).containsExactly("2||||");
    }

    @Test
    void problemsArriveAsTheyAreAndAnOwnerThatEndsIsNamed() {
        assertThatThrownBy(() -> guest.replication().pause("nobody"))
                .hasMessageContaining("There is no subscription nobody");

        rig.close();

        assertThatThrownBy(() -> guest.replication().status())
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(Code.ENGINE_GONE));
    }

    @Test
    void aCallThatTheOwnerNeverAnswersIsInDoubtAndItsSuccessorCanBeOpened() throws Exception {
        Path socket = Path.of(Files.readString(home.resolve("source/shop.millrace/socket")));
        rig.close();
        Files.createDirectory(socket.getParent());
        try (ServerSocketChannel owner =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
                Engine late = Engine.open(rig.dictionary())) {
            Thread.startVirtualThread(() -> {
                try (SocketChannel call = owner.accept()) {
                    call.read(ByteBuffer.allocate(1));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            assertThatThrownBy(late::replication).hasMessageContaining("whether it was made");
        }
        rig.restart();
        assertThat(rig.engine().isAttached()).isFalse();
        assertThat(socket.getParent()).doesNotExist();
    }

    @Test
    void aSocketInAnotherUsersFolderIsNotTakenForTheOwners() throws IOException {
        Assumptions.assumeTrue(System.getProperty("user.name").equals("root"), "Only root can give a folder away");
        Path folder = Path.of(Files.readString(home.resolve("source/shop.millrace/socket")))
                .getParent();
        Files.setOwner(
                folder, folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));

        assertThatThrownBy(() -> Engine.open(rig.dictionary())).hasMessageContaining("Another Millrace");
    }

    @Test
    void closingTwiceIsHarmless() {
        TableSession session = guest.tables().session();
        session.close();
        session.close();

        assertThatThrownBy(session::begin).hasMessageContaining("closed");
    }

    @Test
    void theSocketIsPrivateAndGarbageOnItHarmsNobody() throws IOException {
        Path socket = Path.of(Files.readString(home.resolve("source/shop.millrace/socket")));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket.getParent())))
                .isEqualTo("rwx------");

        try (SocketChannel stranger = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            stranger.write(ByteBuffer.wrap(new byte[] {0x7F, -1, -1, -1}));
            assertThat(stranger.read(ByteBuffer.allocate(1))).isEqualTo(-1);
        }
        assertThat(guest.replication().status().owned()).isTrue();
    }
}
