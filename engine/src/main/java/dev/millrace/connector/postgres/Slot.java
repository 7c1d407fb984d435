package dev.millrace.connector.postgres;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.replicate.StateFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Our replication slot, and the proof that it still continues what the queue holds. */
final class Slot {
    private static final String QUERY = """
            SELECT plugin = 'pgoutput' AND database = current_database() AS suits,
              coalesce(confirmed_flush_lsn, '0/0')::text AS confirmed,
              wal_status = 'lost' OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL AS invalidated,
              coalesce(to_jsonb(s) ->> 'failover', '') = 'true' AS failover,
              coalesce(pg_current_wal_lsn() - restart_lsn, 0) AS retained, coalesce(safe_wal_size, -1) AS spare
            FROM pg_replication_slots s WHERE slot_name = ?""";

    /** {@code spare} is how much more WAL the server will keep for it, or -1 for any amount. */
    private record State(
            boolean suits, String confirmed, boolean invalidated, boolean failover, long retained, long spare) {}

    /**
     * What we hold of a slot. It is stored before the server is told of a position that the queue does not have.
     *
     * @param passed the server had nothing for us between the queue's commit {@code passedAtLsn} and this position
     * @param settledLsn see {@link Unsettled}
     */
    private record Hold(
            String queueId,
            String slot,
            String system,
            int timeline,
            String publications,
            long passed,
            long passedAtLsn,
            long settledLsn) {}

    private final StateFile<Hold> file;
    private final SourceAddress address;
    private final ChangeQueue queue;
    private @Nullable Hold hold;

    Slot(Disk disk, Path folder, SourceAddress address, ChangeQueue queue) {
        this.address = address;
        this.queue = queue;
        file = new StateFile<>(disk, folder.resolve("slot.json"), Hold.class);
        hold = file.read().filter(stored -> stored.queueId().equals(queue.id())).orElse(null);
    }

    String name() {
        if (hold != null) {
            return hold.slot();
        }
        return address.slot().isEmpty() ? "millrace_" + queue.id().replaceAll("[^a-z0-9]", "") : address.slot();
    }

    boolean isHeld() {
        return hold != null;
    }

    long settledLsn() {
        return held().settledLsn();
    }

    /** Makes the slot, or takes up one that we do not hold. No earlier change continues into it. */
    void acquire(Server server, Server replication, Publications publications) {
        publications.createOwn();
        String identified = publications.identify();
        if (state(server).isEmpty()) {
            // It waits for the transactions that are open, which on a busy server are never all short.
            server.execute(
                    "create the replication slot",
                    "BEGIN; SET LOCAL lock_timeout = '60s'; SELECT pg_create_logical_replication_slot(%s, 'pgoutput'%s); COMMIT"
                            .formatted(Server.literal(name()), address.failover() ? ", failover => true" : ""));
        }
        State state = state(server)
                .filter(State::suits)
                .orElseThrow(() -> Code.SOURCE_UNFIT.exception(
                        "Slot %s is not for pgoutput in this database.".formatted(name()),
                        "Name another slot in the address."));
        List<String> system = identify(replication);
        long head = queue.head().lsn();
        store(new Hold(
                queue.id(),
                name(),
                system.get(0),
                Integer.parseInt(system.get(1)),
                identified,
                Server.lsn(state.confirmed()),
                head,
                head));
    }

    /** The position after which the stream goes on. Throws unless the slot has every change since. */
    long resume(Server server, Server replication) {
        Hold known = held();
        List<String> system = identify(replication);
        if (!system.get(0).equals(known.system())) {
            throw gap("The address now leads to another server");
        }
        int timeline = Integer.parseInt(system.get(1));
        long shared = timeline == known.timeline()
                ? Server.lsn(system.get(2))
                : forkOf(replication, timeline, known.timeline());
        long queued = queue.head().lsn() > known.passedAtLsn()
                ? Position.of(queue.head()).wal()
                : 0;
        State state = state(server).orElseThrow(() -> gap("Slot %s is gone".formatted(name())));
        if (state.invalidated()) {
            throw gap("The server has invalidated slot %s, as it does when max_slot_wal_keep_size is passed"
                    .formatted(name()));
        }
        if (Position.of(queue.head()).wal() > shared) {
            throw gap(
                    "The server lacks transactions that it had sent us, as after a restore, or the promotion of a standby that lagged");
        }
        long position =
                Math.max(queued, queue.head().lsn() >= known.passedAtLsn() ? Math.min(shared, known.passed()) : 0);
        if (!state.suits() || Server.lsn(state.confirmed()) > position) {
            throw gap("Slot %s was made anew or read by another program, and now starts at %s and not at %s"
                    .formatted(name(), state.confirmed(), Server.lsn(position)));
        }
        if (address.failover() && !state.failover()) {
            replication.execute(
                    "make the slot fail over",
                    "ALTER_REPLICATION_SLOT %s (FAILOVER true)".formatted(Server.quoted(name())));
        }
        store(new Hold(
                known.queueId(),
                known.slot(),
                known.system(),
                timeline,
                known.publications(),
                position,
                queue.head().lsn(),
                known.settledLsn()));
        return position;
    }

    /** A publication cannot give the changes from a time when it did not exist. */
    void requireSame(Publications publications) {
        if (!publications.identify().equals(held().publications())) {
            throw gap("The publications %s are not those that the slot began with".formatted(publications.names()));
        }
    }

    /** Call with the queue synced. */
    void note(long passed, long settledLsn) {
        Hold known = held();
        store(new Hold(
                known.queueId(),
                known.slot(),
                known.system(),
                known.timeline(),
                known.publications(),
                passed,
                queue.head().lsn(),
                settledLsn));
    }

    Optional<SourceHealth.Retention> retention(Server server) {
        return state(server)
                .map(state -> new SourceHealth.Retention(
                        name(),
                        state.retained(),
                        state.spare() < 0
                                ? address.walAlertBytes()
                                : Math.min(address.walAlertBytes(), (state.retained() + state.spare()) / 2)));
    }

    /** Drops the slot, so that the server keeps no more WAL for us. */
    void release(Server server) {
        // Our own sender may take a moment to notice that we have hung up.
        server.execute("drop the replication slot", """
                DO $$ BEGIN
                  FOR attempt IN 1..100 LOOP
                    EXIT WHEN NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = SLOT AND active);
                    PERFORM pg_sleep(0.05);
                  END LOOP;
                  PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = SLOT AND database = current_database();
                END $$""".replace("SLOT", Server.literal(name())));
        file.delete();
        hold = null;
    }

    ProblemException gap(String cause) {
        return Code.SOURCE_GAP.exception(
                "%s, so there is a gap in the changes from %s.".formatted(cause, address.place()),
                "Repair or reload the subscription, which starts a new slot.");
    }

    private Optional<State> state(Server server) {
        return server.records(State.class, QUERY, name()).stream().findFirst();
    }

    /** The server's id, its timeline, and the end of its WAL. */
    private static List<String> identify(Server replication) {
        return replication.rows("identify the server", "IDENTIFY_SYSTEM").getFirst();
    }

    /** Where the server's history leaves an older timeline, or 0 if it does not descend from it. */
    private static long forkOf(Server replication, int timeline, int older) {
        if (timeline < older) {
            return 0;
        }
        return replication
                .rows("read the server's history", "TIMELINE_HISTORY " + timeline)
                .getFirst()
                .getLast()
                .lines()
                .map(line -> line.split("\t", -1))
                .filter(entry -> entry[0].equals(Integer.toString(older)))
                .mapToLong(entry -> Server.lsn(entry[1]))
                .findFirst()
                .orElse(0);
    }

    private Hold held() {
        return Objects.requireNonNull(hold);
    }

    private void store(Hold next) {
        if (!next.equals(hold)) {
            file.write(next);
            hold = next;
        }
    }
}
