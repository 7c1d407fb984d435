package dev.millrace.api;

import dev.millrace.change.Code;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How far back a dictionary keeps changes that every subscription has had already.
 *
 * @param age zero for no history
 * @param bytes the most that the history may take; the oldest gives way
 */
public record HistoryLimit(Duration age, long bytes) {
    /** What a new dictionary gets. */
    public static final HistoryLimit DEFAULT = new HistoryLimit(Duration.ofDays(7), 10L << 30);

    /** What a dictionary of release 0.1.0 has until it is given a limit. */
    public static final HistoryLimit NONE = new HistoryLimit(Duration.ZERO, DEFAULT.bytes);

    private static final Pattern AGE = Pattern.compile("(?i)(\\d{1,5})\\s*(d|days?|h|hours?|m|min|minutes?)");
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,6}(?:\\.\\d{1,3})?)\\s*([KMGT])(?:i?B)?");
    private static final String SIZE_UNITS = "KMGT";

    /** From text such as {@code 7d} and {@code 10GB}. An age of {@code 0} keeps no history. */
    public static HistoryLimit parse(String age, String size) {
        return new HistoryLimit(parseAge(age.strip()), parseSize(size.strip()));
    }

    public String ageText() {
        if (age.toMinutesPart() != 0) {
            return age.toMinutes() + "m";
        }
        return age.isZero() ? "0" : age.toHoursPart() == 0 ? age.toDays() + "d" : age.toHours() + "h";
    }

    public String sizeText() {
        int unit = Math.clamp(Long.numberOfTrailingZeros(bytes) / 10, 1, SIZE_UNITS.length());
        return (bytes >> (10 * unit)) + SIZE_UNITS.substring(unit - 1, unit) + "B";
    }

    private static Duration parseAge(String text) {
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        Matcher found = AGE.matcher(text);
        if (!found.matches()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The history's age cannot be read.", "Write it like 7d, 36h or 90m, or 0 to keep none.");
        }
        long count = Long.parseLong(found.group(1));
        return switch (Character.toLowerCase(found.group(2).charAt(0))) {
            case 'd' -> Duration.ofDays(count);
            case 'h' -> Duration.ofHours(count);
            default -> Duration.ofMinutes(count);
        };
    }

    private static long parseSize(String text) {
        Matcher found = SIZE.matcher(text);
        if (!found.matches()) {
            throw Code.INVALID_ARGUMENT.exception("The history's size cannot be read.", "Write it like 10GB or 500MB.");
        }
        int unit = SIZE_UNITS.indexOf(Character.toUpperCase(found.group(2).charAt(0)));
        return Math.round(Double.parseDouble(found.group(1)) * (1L << (10 * unit))) << 10;
    }

    public boolean keepsHistory() {
        return age.isPositive() && bytes > 0;
    }
}
