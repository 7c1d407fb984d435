package dev.millrace.runtime.sql;

import dev.millrace.change.Code;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Filter values in one argument: {@code store=10;region=north}, in which {@code ;;} is a semicolon of a value. */
final class FilterValueList {
    private FilterValueList() {}

    /** Where the filters name just one value, text with no equals sign is that value. */
    static Map<String, String> parse(String text, List<String> names) {
        if (names.size() == 1 && !text.isEmpty() && !text.contains("=")) {
            return Map.of(names.getFirst(), text);
        }
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String pair : text.replace(";;", "\0").split(";", -1)) {
            String[] sides = pair.replace('\0', ';').split("=", 2);
            if (!pair.isBlank()
                    && (sides.length < 2 || values.put(sides[0].strip().replaceFirst("^:", ""), sides[1]) != null)) {
                throw Code.INVALID_ARGUMENT.exception(
                        "The filter values cannot be read.",
                        "Write it like store=10;region=north, with each name once.");
            }
        }
        return values;
    }

    static String format(Map<String, String> values) {
        return new TreeMap<>(values)
                .entrySet().stream()
                        .map(value -> value.getKey() + "=" + value.getValue().replace(";", ";;"))
                        .collect(Collectors.joining(";"));
    }
}
