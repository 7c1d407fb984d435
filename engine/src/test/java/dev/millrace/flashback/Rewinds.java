package dev.millrace.flashback;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.api.Engine;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Rewind;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.nio.file.Path;
import java.util.List;

/** Rewinds, through the public API. */
final class Rewinds {
    record Refusal(String text, PointInTime nearest) {}

    private Rewinds() {}

    static Rewind.Report to(Engine engine, long lsn, String into, String... tables) {
        return to(engine, new PointInTime.Lsn(lsn), into, tables);
    }

    static Rewind.Report to(Engine engine, PointInTime point, String into, String... tables) {
        try (Rewind rewind = engine.flashback().rewind(new Rewind.Request(point, List.of(tables), into, "", ""))) {
            return rewind.run();
        }
    }

    /** A moment that must be refused, with nothing written. */
    static Refusal refused(Engine engine, PointInTime point, Path into, String... tables) {
        Rewind.Request request = new Rewind.Request(point, List.of(tables), into.toString(), "", "");
        try (Rewind rewind = engine.flashback().rewind(request)) {
            ProblemException refusal = catchThrowableOfType(ProblemException.class, rewind::run);
            assertThat(refusal).as("a refusal").isNotNull();
            assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(Code.MOMENT_UNREACHABLE);
            assertThat(into).doesNotExist();
            return new Refusal(refusal.getMessage(), rewind.nearest().orElseThrow());
        }
    }
}
