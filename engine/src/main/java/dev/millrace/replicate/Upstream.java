package dev.millrace.replicate;

import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import java.time.InstantSource;

/** What all of a dictionary's subscriptions share. */
public record Upstream(Disk disk, InstantSource clock, Source source, ChangeQueue queue) {}
