package dev.millrace.connector.postgres;

import dev.millrace.fuzz.Mutator;
import dev.millrace.fuzz.Subject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Streams that real servers sent, with one message spoilt, dropped or out of turn. */
public final class PgOutputFuzz implements Subject {
    private final List<List<byte[]>> streams = List.of(PgOutputTest.captured(15), PgOutputTest.captured(18));

    public PgOutputFuzz() throws IOException {}

    @Override
    public void parse(Mutator mutator, Path folder) {
        List<byte[]> messages = new ArrayList<>(mutator.pick(streams));
        int at = mutator.below(messages.size());
        messages.set(at, mutator.below(5) == 0 ? mutator.pick(messages) : mutator.bytes(messages.get(at)));
        PgOutputTest.read(messages, folder);
    }
}
