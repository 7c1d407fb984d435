package dev.millrace.connector.jdbc.postgres.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.change.Row;
import dev.millrace.connector.jdbc.dialect.BulkProtocol;
import dev.millrace.connector.jdbc.dialect.TableBinding;
import dev.millrace.connector.jdbc.model.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** A COPY into PostgreSQL, open from its first bytes on. The server works on what it has while we encode the next rows. */
final class CopyStream implements BulkProtocol.Load {
    static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);
    private static final int SEND_BYTES = 64 << 10;

    private final TableBinding binding;
    private final CopyBuffer buffer = new CopyBuffer(2 * SEND_BYTES);
    private final CopyRowEncoder encoder;
    private final Connection connection;
    private @Nullable CopyIn copy;

    CopyStream(Connection connection, TableBinding binding) {
        this.connection = connection;
        this.binding = binding;
        // Binary is cheaper for the server.
        encoder = new CopyRowEncoder(binding, true);
        if (encoder.isBinary()) {
            buffer.room(HEADER.length).put(HEADER);
        }
    }

    @Override
    public TableBinding binding() {
        return binding;
    }

    /** A failure ends the COPY, for which the driver would otherwise keep the connection. */
    @Override
    public void write(List<Row> rows) throws SQLException {
        boolean written = false;
        try {
            encode(rows);
            written = true;
        } finally {
            if (!written) {
                cancel();
            }
        }
    }

    private void encode(List<Row> rows) throws SQLException {
        for (Row row : rows) {
            encoder.write(row, buffer);
            if (buffer.size() >= SEND_BYTES) {
                send();
            }
        }
    }

    @Override
    public void end() throws SQLException {
        if (encoder.isBinary()) {
            buffer.room(Short.BYTES).putShort((short) -1);
        }
        send().endCopy();
    }

    @Override
    public void cancel() throws SQLException {
        if (copy != null && copy.isActive()) {
            copy.cancelCopy();
        }
    }

    private CopyIn send() throws SQLException {
        if (copy == null) {
            copy = connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn("COPY %s (%s) FROM STDIN (FORMAT %s)"
                            .formatted(
                                    binding.table().sql(),
                                    Sql.list(
                                            binding.inserted(),
                                            field -> field.column().sql()),
                                    encoder.format()));
        }
        ByteBuffer bytes = buffer.room(0);
        copy.writeToCopy(bytes.array(), bytes.arrayOffset(), bytes.position());
        bytes.clear();
        return copy;
    }
}
