package dev.millrace.connector.folder.shadow;

import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.disk.Disk;
import dev.millrace.json.Json;
import dev.millrace.state.StateFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shadows on disk: a checkpoint that lists them, their files, and the journal of what came after the checkpoint.
 * A shadow's files are written only from a synced journal, so that writing them again makes good any crash.
 */
final class ShadowFolder implements Closeable {
    /** The stored list of shadows, with the queue and serial at which they stand and the journal's seed. */
    record Manifest(String queueId, long serial, long seed, List<ShadowState> shadows) {}

    private static final Logger LOG = LoggerFactory.getLogger(ShadowFolder.class);
    private static final Pattern SHADOW_FILE = Pattern.compile("\\d+\\.(records|places|rows)|[0-9a-f]*\\.history");

    private final Disk disk;
    private final Path folder;
    private final String queueId;
    private final StateFile<Manifest> manifest;
    private final Map<String, Shadow> shadows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<Shadow> unsynced = new LinkedHashSet<>();
    private final Set<RowHistory> unsyncedHistories = new LinkedHashSet<>();
    private final ShadowJournal journal;
    private long lastNumber;

    /** Rolls the shadows forward to a serial. Those that cannot get there are dropped. */
    ShadowFolder(Disk disk, Path folder, String queueId, long serial) throws IOException {
        this.disk = disk;
        this.folder = folder;
        this.queueId = queueId;
        this.manifest = new StateFile<>(disk, folder.resolve("shadows.json"), Manifest.class);
        disk.createPrivateFolder(folder);
        Manifest stored = manifest.read().orElse(new Manifest("", 0, 0, List.of()));
        journal = new ShadowJournal(disk.open(folder.resolve("journal"), Disk.Access.CREATE), stored.seed());
        try {
            recover(stored, serial);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    ShadowJournal journal() {
        return journal;
    }

    @Nullable
    Shadow get(String table) {
        return shadows.get(table);
    }

    List<Shadow> all() {
        return List.copyOf(shadows.values());
    }

    /** An empty shadow under a new number, which counts for nothing until it is {@link #put}. */
    Shadow create(RecordSchema form, boolean keepsRows) {
        ShadowState state = new ShadowState(
                ++lastNumber,
                form.schema(),
                form.header(),
                keepsRows,
                false,
                ShadowState.Counts.NONE,
                ShadowState.Renumbering.NONE,
                null);
        return new Shadow(disk, folder, state, form);
    }

    void put(Shadow shadow) {
        drop(shadow.state().name());
        shadows.put(shadow.state().name(), shadow);
    }

    void drop(String table) {
        Shadow dropped = shadows.remove(table);
        if (dropped != null) {
            unsynced.remove(dropped);
            dropped.close();
        }
    }

    /** Makes the names of new shadows' files durable. */
    void syncNames() throws IOException {
        disk.syncFolder(folder);
    }

    /** Carries out the part of the journal between two offsets. */
    void take(long start, long end) throws IOException {
        Map<Long, Shadow> byNumber = new HashMap<>();
        for (long offset = start; offset < end; ) {
            ShadowJournal.Entry entry = journal.read(offset);
            if (entry.kind() == ShadowJournal.Kind.STATE) {
                advance(Json.read(entry.body(), ShadowState.class, "The shadows' journal"));
                offset += entry.size();
            } else {
                if (byNumber.isEmpty()) {
                    shadows.values()
                            .forEach(shadow -> byNumber.put(shadow.state().number(), shadow));
                }
                Shadow shadow = byNumber.get(entry.shadow());
                if (shadow != null && entry.kind() == ShadowJournal.Kind.HISTORY) {
                    unsyncedHistories.add(shadow.history());
                    shadow.history().write(entry.value(), entry.body());
                }
                offset = shadow == null || entry.kind() != ShadowJournal.Kind.RECORD
                        ? offset + entry.size()
                        : writeRecords(shadow, offset, end);
            }
        }
    }

    /** Makes the shadows durable as they are, empties the journal, and deletes the files that nothing uses. */
    void checkpoint(long serial) throws IOException {
        for (Shadow shadow : unsynced) {
            try (ShadowFiles files = shadow.open(Disk.Access.WRITE)) {
                files.trimTo(shadow.records());
                files.sync();
            }
        }
        unsynced.clear();
        for (RowHistory history : unsyncedHistories) {
            history.sync();
        }
        if (!unsyncedHistories.isEmpty()) {
            // A history's file may be new, and its name must not be lost in a power cut that the manifest's outlasts.
            disk.syncFolder(folder);
        }
        unsyncedHistories.clear();
        long seed = ThreadLocalRandom.current().nextLong();
        List<ShadowState> states = shadows.values().stream().map(Shadow::state).toList();
        manifest.write(new Manifest(queueId, serial, seed, states));
        journal.restart(seed);
        deleteStrays();
    }

    private void deleteStrays() throws IOException {
        Set<Path> used = new HashSet<>();
        for (Shadow shadow : shadows.values()) {
            used.addAll(ShadowFiles.pathsOf(folder, shadow.state()));
            used.add(shadow.history().path());
        }
        for (Path file : disk.list(folder)) {
            if (SHADOW_FILE.matcher(String.valueOf(file.getFileName())).matches() && !used.contains(file)) {
                disk.delete(file);
            }
        }
    }

    @Override
    public void close() throws IOException {
        shadows.values().forEach(Shadow::close);
        journal.close();
    }

    private void recover(Manifest stored, long serial) throws IOException {
        List<ShadowJournal.Step> steps = journal.steps();
        // A last step that the queue never committed has touched no shadow.
        if (!steps.isEmpty()
                && steps.getLast().serial() == serial + 1
                && !steps.getLast().taken()) {
            steps.removeLast();
        }
        long reached = steps.isEmpty() ? stored.serial() : steps.getLast().serial();
        boolean belongs = stored.queueId().equals(queueId) && reached == serial;
        if (belongs) {
            for (ShadowState state : stored.shadows()) {
                restore(state);
            }
            if (!steps.isEmpty()) {
                journal.secure(steps);
            }
            for (ShadowJournal.Step step : steps) {
                take(step.start(), step.end());
            }
            for (Shadow shadow : all()) {
                dropIfShort(shadow);
            }
        } else if (!stored.shadows().isEmpty()) {
            LOG.warn("The shadows in {} do not belong to the head of the queue, and are made anew.", folder);
        }
        if (belongs && journal.isEmpty() && shadows.size() == stored.shadows().size()) {
            // A killed process may have left a checkpoint whose name is not durable.
            syncNames();
            deleteStrays();
        } else {
            checkpoint(serial);
        }
    }

    private void restore(ShadowState state) throws IOException {
        lastNumber = Math.max(lastNumber, state.number());
        for (Path file : ShadowFiles.pathsOf(folder, state)) {
            if (state.filled() && !disk.exists(file)) {
                LOG.warn("The shadow of table {} is missing, and is made anew.", state.name());
                drop(state.name());
                return;
            }
        }
        put(new Shadow(disk, folder, state, state.recordSchema()));
    }

    private void dropIfShort(Shadow shadow) throws IOException {
        if (shadow.state().filled()) {
            try (ShadowFiles files = shadow.open(Disk.Access.READ)) {
                if (!files.hold(shadow.state().counts())) {
                    LOG.warn(
                            "The shadow of table {} is cut short, and is made anew.",
                            shadow.state().name());
                    drop(shadow.state().name());
                }
            }
        }
    }

    private void advance(ShadowState next) throws IOException {
        Shadow shadow = shadows.get(next.name());
        if (shadow != null && shadow.state().number() == next.number()) {
            shadow.advance(next);
        } else {
            restore(next);
        }
    }

    /** Writes a run of one shadow's records, and returns the offset after it. */
    private long writeRecords(Shadow shadow, long start, long end) throws IOException {
        unsynced.add(shadow);
        int length = shadow.form().length();
        long offset = start;
        try (ShadowFiles files = shadow.open(Disk.Access.WRITE)) {
            while (offset < end) {
                ShadowJournal.Entry entry = journal.read(offset);
                if (entry.kind() != ShadowJournal.Kind.RECORD
                        || entry.shadow() != shadow.state().number()) {
                    break;
                }
                byte[] body = entry.body();
                // A step has an entry for each record that it adds.
                if (body.length < length || entry.value() < 1 || entry.value() > shadow.records() + end) {
                    throw Shadow.beyondRecovery("A record in the shadows' journal");
                }
                shadow.write(
                        files,
                        entry.value(),
                        Arrays.copyOf(body, length),
                        Arrays.copyOfRange(body, length, body.length));
                offset += entry.size();
            }
            files.flush();
        }
        return offset;
    }
}
