package dev.millrace.runtime.monitor;

import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.HostName;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Whether the timer was left on. It holds for one host and path, so that a copy of a dictionary never starts by itself. */
public final class TimerMemory {
    private record Stored(String host, String dictionary, Duration interval) {}

    private final StateFile<Stored> file;
    private final Path dictionary;

    public TimerMemory(Disk disk, Path dictionary, Path state) {
        file = new StateFile<>(disk, state.resolve("timer.json"), Stored.class);
        this.dictionary = dictionary;
    }

    public synchronized Optional<Duration> interval() {
        try {
            return file.read()
                    .filter(last -> last.equals(here(last.interval())))
                    .map(Stored::interval);
        } catch (ProblemException unreadable) {
            warn(unreadable);
            return Optional.empty();
        }
    }

    /** Null stands for off. A full disk must not keep the timer from starting or stopping. */
    public synchronized void remember(@Nullable Duration interval) {
        try {
            if (interval == null) {
                file.delete();
            } else {
                file.write(here(interval));
            }
        } catch (ProblemException unsaved) {
            warn(unsaved);
        }
    }

    private Stored here(Duration interval) {
        return new Stored(HostName.get(), dictionary.toString(), interval);
    }

    private static void warn(ProblemException failure) {
        LoggerFactory.getLogger(TimerMemory.class).warn("The timer's state is not remembered. {}", failure.problem());
    }
}
