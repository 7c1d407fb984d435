package dev.millrace.simulation;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.queue.ReplqBuilder;
import dev.millrace.queue.record.RecordType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** OpenADS's queue, if the plan has one. It may miss a row, and writes nothing that tells of it but a gap, if that. */
final class LossyReplq {
    private static final Path FILE = World.SOURCE.resolve("shop.replq");

    private final World world;
    private final Random random;
    private final ReplqBuilder records = new ReplqBuilder();
    private long tx;

    LossyReplq(World world) {
        this.world = world;
        this.random = world.plan.random(4);
    }

    void begin() throws IOException {
        // Ids start again in each connection.
        tx = random.nextInt(1, 3);
        records.mark(RecordType.TX_BEGIN, tx);
        flush();
    }

    void row(SourceTable table, byte @Nullable [] before, byte[] after) throws IOException {
        if (world.plan.has(Fault.LOSSY_REPLQ) && random.nextInt(3) == 0) {
            world.strike(Fault.LOSSY_REPLQ, "misses that");
        } else {
            records.row(tx, table.alias(), "", before, after[0] == '*' ? null : after);
            flush();
        }
    }

    void commit() throws IOException {
        end(RecordType.TX_COMMIT);
    }

    void abort() throws IOException {
        end(RecordType.TX_ABORT);
    }

    private void end(RecordType how) throws IOException {
        records.mark(how, tx);
        tx = 0;
        flush();
    }

    private void flush() throws IOException {
        if (world.plan.hasReplq()) {
            records.appendTo(world.outside, FILE);
            try (DiskFile file = world.outside.open(FILE, Disk.Access.WRITE)) {
                file.sync();
            }
            world.outside.syncFolder(World.SOURCE);
        }
    }
}
