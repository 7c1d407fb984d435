package dev.millrace.api;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and writes a {@link PointInTime} as people type it. */
final class TypedTime {
    private static final Pattern LSN = Pattern.compile("(?:lsn ?)?(\\d{1,18}|\\d{1,3}(?:,\\d{3}){1,5})");
    private static final Pattern AGO =
            Pattern.compile("(\\d{1,6}|an?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ago");
    private static final Pattern DAY_AND_TIME =
            Pattern.compile("(?:(?<day>today|yesterday|\\d{1,4}[-/.]\\d\\d?[-/.]\\d{1,4})"
                    + "(?:t|,? (?:at )?|$))?"
                    + "(?:(?<hour>\\d\\d?)(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?)?"
                    + " ?(?<half>[ap]m)?"
                    + " ?(?<zone>z|utc|gmt|[+-]\\d\\d(?::?\\d\\d)?)?)?");
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final String FORMS =
            "Give an LSN, or a time such as 14:30, 'yesterday 17:00', '2027-01-04 14:30:05' or '10 minutes ago'.";

    private TypedTime() {}

    static PointInTime parse(String typed, ZonedDateTime now) {
        String text = typed.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " ");
        Matcher lsn = LSN.matcher(text);
        if (lsn.matches()) {
            return new PointInTime.Lsn(Long.parseLong(lsn.group(1).replace(",", "")));
        }
        if (text.equals("now")) {
            return new PointInTime.Now();
        }
        Matcher ago = AGO.matcher(text);
        if (ago.matches()) {
            return new PointInTime.Time(now.toInstant().minus(lengthOf(ago)));
        }
        Matcher parts = DAY_AND_TIME.matcher(text);
        if (text.isEmpty() || !parts.matches()) {
            throw refusal(typed, "is neither an LSN nor a time", FORMS);
        }
        try {
            return new PointInTime.Time(instantOf(typed, parts, now));
        } catch (DateTimeException noSuchTime) {
            throw refusal(typed, "is not in the calendar or on the clock", FORMS);
        }
    }

    /** With its fraction of a second, and with its offset in the hour that the clocks show twice. */
    static String format(Instant time, ZoneId zone) {
        ZonedDateTime local = time.atZone(zone);
        String fraction = local.getNano() == 0
                ? ""
                : String.format(Locale.ROOT, ".%09d", local.getNano()).replaceFirst("(000)+$", "");
        boolean twice = zone.getRules().getValidOffsets(local.toLocalDateTime()).size() > 1;
        return SECONDS.format(local) + fraction + (twice ? local.getOffset().getId() : "");
    }

    private static Duration lengthOf(Matcher ago) {
        long count = ago.group(1).startsWith("a") ? 1 : Long.parseLong(ago.group(1));
        return switch (ago.group(2).charAt(0)) {
            case 's' -> Duration.ofSeconds(count);
            case 'm' -> Duration.ofMinutes(count);
            case 'h' -> Duration.ofHours(count);
            case 'd' -> Duration.ofDays(count);
            default -> Duration.ofDays(7 * count);
        };
    }

    private static Instant instantOf(String typed, Matcher parts, ZonedDateTime now) {
        String named = parts.group("zone");
        ZoneId zone = named == null
                ? now.getZone()
                : Character.isLetter(named.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(named);
        LocalDate day =
                dayOf(typed, parts.group("day"), now.withZoneSameInstant(zone).toLocalDate());
        if (parts.group("hour") == null) {
            throw refusal(
                    typed,
                    "could mean the start of that day or its end",
                    "Add the time, as in '%s 00:00' or '%s 23:59:59'.".formatted(day, day));
        }
        LocalDateTime local = day.atTime(timeOf(typed, parts));
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.isEmpty()) {
            throw refusal(
                    typed, "never came in %s, since the clocks went forward".formatted(zone), "Give another time.");
        }
        if (offsets.size() > 1) {
            throw refusal(
                    typed,
                    "came twice in %s, since the clocks went back".formatted(zone),
                    "Give '%s' for the first, or '%s' for the second."
                            .formatted(
                                    format(local.toInstant(offsets.getFirst()), zone),
                                    format(local.toInstant(offsets.getLast()), zone)));
        }
        return local.toInstant(offsets.getFirst());
    }

    private static LocalTime timeOf(String typed, Matcher parts) {
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        if (half == null ? parts.group("minute") == null : hour < 1 || hour > 12) {
            throw refusal(typed, "has no clear time of day", FORMS);
        }
        return LocalTime.of(
                half == null ? hour : hour % 12 + (half.equals("pm") ? 12 : 0),
                Integer.parseInt(Objects.requireNonNullElse(parts.group("minute"), "0")),
                Integer.parseInt(Objects.requireNonNullElse(parts.group("second"), "0")),
                Integer.parseInt(
                        (Objects.requireNonNullElse(parts.group("fraction"), "") + "000000000").substring(0, 9)));
    }

    private static LocalDate dayOf(String typed, @Nullable String day, LocalDate today) {
        if (day == null || day.equals("today")) {
            return today;
        }
        if (day.equals("yesterday")) {
            return today.minusDays(1);
        }
        String[] parts = day.split("[-/.]", -1);
        int first = Integer.parseInt(parts[0]);
        int second = Integer.parseInt(parts[1]);
        int third = Integer.parseInt(parts[2]);
        if (parts[0].length() == 4) {
            return LocalDate.of(first, second, third);
        }
        // With dots the day always comes first. With other marks it depends on the country.
        boolean dayFirst = day.contains(".") || first > 12 || first == second;
        if (parts[2].length() != 4 || !(dayFirst || second > 12)) {
            throw refusal(
                    typed,
                    "does not say which number is the day",
                    "Write the year, the month and the day, as in %s.".formatted(today));
        }
        return dayFirst ? LocalDate.of(third, second, first) : LocalDate.of(third, first, second);
    }

    private static ProblemException refusal(String typed, String why, String remedy) {
        return Code.INVALID_ARGUMENT.exception("'%s' %s.".formatted(typed.strip(), why), remedy);
    }
}
