package dev.millrace.spi;

import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.state.EventLog;
import java.time.InstantSource;

/** What all of a dictionary's subscriptions share. */
public record SourceContext(Disk disk, InstantSource clock, Source source, ChangeQueue queue, EventLog events) {
    /** For work outside an engine, which records no events. */
    public SourceContext(Disk disk, InstantSource clock, Source source, ChangeQueue queue) {
        this(disk, clock, source, queue, EventLog.NONE);
    }
}
