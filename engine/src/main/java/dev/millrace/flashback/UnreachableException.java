package dev.millrace.flashback;

import dev.millrace.api.PointInTime;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Refuses a moment or a span that cannot be told exactly, and names the nearest point that can. */
public final class UnreachableException extends ProblemException {
    private final transient @Nullable PointInTime nearest;

    /** {@code reason} is one or more sentences. */
    public UnreachableException(String reason, PointInTime nearest, Instant time) {
        super(Code.MOMENT_UNREACHABLE.problem(
                reason, "The nearest moment that can be reached is %s.".formatted(describe(nearest, time))));
        this.nearest = nearest;
    }

    public UnreachableException(String reason, String remedy) {
        super(Code.MOMENT_UNREACHABLE.problem(reason, remedy));
        this.nearest = null;
    }

    public Optional<PointInTime> nearest() {
        return Optional.ofNullable(nearest);
    }

    /** A time as it can be typed again. */
    public static String describe(Instant time) {
        return new PointInTime.Time(time.truncatedTo(ChronoUnit.MILLIS)).toString();
    }

    private static String describe(PointInTime point, Instant time) {
        return point instanceof PointInTime.Lsn
                ? "%s, captured at %s".formatted(point, describe(time))
                : describe(time);
    }
}
