package dev.millrace.flashback;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.PointInTime;
import java.time.Instant;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PointInTimeTest {
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2026-11-20T15:00+01:00[Europe/Berlin]");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            14:30                         | 2026-11-20T13:30:00Z
            2:30 PM                       | 2026-11-20T13:30:00Z
            12am                          | 2026-11-19T23:00:00Z
            Yesterday at 9:05:07          | 2026-11-19T08:05:07Z
            2026-07-01 14:30:05.25        | 2026-07-01T12:30:05.250Z
            2026-07-01T14:30:05.123456Z   | 2026-07-01T14:30:05.123456Z
            2026-10-25 02:30+02:00        | 2026-10-25T00:30:00Z
            2026-07-01 14:30:05-05        | 2026-07-01T19:30:05Z
            03.04.2026 08:00 UTC          | 2026-04-03T08:00:00Z
            11/19/2026 8:00               | 2026-11-19T07:00:00Z
            19/11/2026 8:00               | 2026-11-19T07:00:00Z
            10 minutes ago                | 2026-11-20T13:50:00Z
            an hour ago                   | 2026-11-20T13:00:00Z
            """)
    void aTimeIsLocalUnlessItNamesAZone(String typed, Instant meant) {
        assertThat(PointInTime.parse(typed, NOW)).isEqualTo(new PointInTime.Time(meant));
    }

    @ParameterizedTest
    @ValueSource(strings = {"48211", "48,211", " LSN 48211"})
    void aNumberIsAnLsn(String typed) {
        assertThat(PointInTime.parse(typed, NOW)).isEqualTo(new PointInTime.Lsn(48_211));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2026-10-25 02:30 | '2026-10-25 02:30:00+02:00'
            2026-03-29 02:30 | clocks went forward
            03/04/2026 08:00 | which number is the day
            2026-11-19       | start of that day or its end
            yesterday        | start of that day or its end
            yesterday 5      | no clear time
            2026-02-30 08:00 | calendar
            25:00            | clock
            -3               | neither
            """)
    void whatCouldMeanTwoMomentsOrNoneIsRefused(String typed, String reason) {
        assertThatThrownBy(() -> PointInTime.parse(typed, NOW)).hasMessageContaining(reason);
    }
}
