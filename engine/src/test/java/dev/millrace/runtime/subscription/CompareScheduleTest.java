package dev.millrace.runtime.subscription;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompareScheduleTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            not before its time              | P1D  | 02:00 | 2026-06-01T14:00 | 2026-06-02T01:59 | false
            at its time, however recent      | P1D  | 02:00 | 2026-06-01T23:00 | 2026-06-02T02:00 | true
            once a night                     | P1D  | 02:00 | 2026-06-02T02:05 | 2026-06-02T02:30 | false
            without drifting                 | P1D  | 02:00 | 2026-06-02T02:40 | 2026-06-03T02:00 | true
            by day, if no engine ran at night | P1D | 02:00 | 2026-06-01T02:05 | 2026-06-02T09:00 | true
            late, across midnight            | P1D  | 23:30 | 2026-06-01T12:00 | 2026-06-02T00:30 | true
            when the clock skips its time    | P1D  | 02:30 | 2026-03-28T02:35 | 2026-03-29T03:30 | true
            weekly, not on the sixth night   | P7D  | 02:00 | 2026-06-01T02:05 | 2026-06-07T02:00 | false
            weekly, on the seventh           | P7D  | 02:00 | 2026-06-01T02:05 | 2026-06-08T02:00 | true
            hourly, at any time              | PT1H | 02:00 | 2026-06-01T12:00 | 2026-06-01T13:01 | true
            with no time, a day later        | P1D  |       | 2026-06-01T12:00 | 2026-06-02T12:01 | true
            never                            | PT0S | 02:00 | 2026-06-01T12:00 | 2026-07-01T02:00 | false
            """)
    void aCompareIsDue(String what, Duration every, LocalTime at, LocalDateTime last, LocalDateTime now, boolean due) {
        assertThat(CompareSchedule.isDue(every, at, last.atZone(BERLIN).toInstant(), now.atZone(BERLIN)))
                .as(what)
                .isEqualTo(due);
    }
}
