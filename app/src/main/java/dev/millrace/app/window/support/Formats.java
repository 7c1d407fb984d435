package dev.millrace.app.window.support;

import static dev.millrace.app.window.support.Words.text;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/** Numbers, times and addresses as the window shows them. */
public final class Formats {
    private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("HH:mm:ss");
    private static final DateTimeFormatter DAY_AND_CLOCK = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm");
    private static final DateTimeFormatter EXACT_CLOCK = DateTimeFormatter.ofPattern("HH:mm:ss.SSS");
    private static final DateTimeFormatter EXACT_DAY = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss");
    private static final Pattern PASSWORD = Pattern.compile("(?i)(://[^/:@]*:).*(?=@)|(password=)[^&;]*");

    private Formats() {}

    public static String count(long number) {
        return String.format("%,d", number);
    }

    public static String duration(Duration duration) {
        long millis = duration.toMillis();
        if (millis == 0) {
            return text("unit.seconds", 0);
        } else if (millis < 1000) {
            return text("unit.millis", millis);
        } else if (duration.toMinutes() < 1) {
            return text("unit.seconds", millis / 1000.0);
        } else if (duration.toHours() < 1) {
            return text("unit.minutes", duration.toMinutes());
        }
        return duration.toDays() < 2 ? text("unit.hours", duration.toHours()) : text("unit.days", duration.toDays());
    }

    public static String bytes(long bytes) {
        int thousands = bytes < 1024 ? 0 : Math.min(3, (63 - Long.numberOfLeadingZeros(bytes)) / 10);
        double amount = bytes / (double) (1L << (10 * thousands));
        return text("unit.bytes", amount < 100 ? amount : Math.rint(amount), thousands);
    }

    /** A time, with its day unless that is today. */
    public static String time(Instant time) {
        return local(time, CLOCK, DAY_AND_CLOCK);
    }

    /** The clock for today, and else the day. */
    public static String shortTime(Instant time) {
        return local(time, DateTimeFormatter.ofPattern("HH:mm"), DateTimeFormatter.ofPattern("MMM d"));
    }

    public static String exactTime(Instant time) {
        return local(time, EXACT_CLOCK, EXACT_DAY);
    }

    /** A target without the password that another program may have left in it. */
    public static String address(String target) {
        return PASSWORD.matcher(target).replaceAll("$1$2•••");
    }

    public static String fileName(Path path) {
        return Objects.requireNonNullElse(path.getFileName(), path).toString();
    }

    /** Whether a name holds what was typed into a filter. */
    public static boolean matches(String name, String typed) {
        return name.toLowerCase(Locale.ROOT).contains(typed.strip().toLowerCase(Locale.ROOT));
    }

    private static String local(Instant time, DateTimeFormatter today, DateTimeFormatter otherDay) {
        ZoneId zone = ZoneId.systemDefault();
        LocalDateTime local = LocalDateTime.ofInstant(time, zone);
        return local.format(local.toLocalDate().equals(LocalDate.now(zone)) ? today : otherDay);
    }
}
