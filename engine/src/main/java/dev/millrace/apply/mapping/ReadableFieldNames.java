package dev.millrace.apply.mapping;

import dev.millrace.change.TableSchema;
import dev.millrace.types.PostgresTypes;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Field names of ten characters that a person can still read, for the columns of a table from PostgreSQL. */
final class ReadableFieldNames {
    private static final int MAX_LENGTH = 10;
    private static final int SHORTEST_WORD = 3;
    private static final Pattern WORD = Pattern.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\\d+");

    private ReadableFieldNames() {}

    /**
     * By position. Of two columns that would get one name, the later has its number in the source at the end. PostgreSQL
     * adds columns last and never renumbers them, so a new one changes no other's name.
     *
     * @param chosen the names that the article gives, by position
     */
    static Map<Integer, String> of(TableSchema table, Map<Integer, String> chosen) {
        Map<String, String> numbers = PostgresTypes.columnNumbers(table);
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        taken.addAll(chosen.values());
        Map<Integer, String> names = new HashMap<>(chosen);
        for (int i = 0; i < table.columns().size(); i++) {
            if (!chosen.containsKey(i)) {
                String column = table.column(i).name();
                String name = shortened(column);
                if (taken.contains(name)) {
                    String number = "_" + numbers.getOrDefault(column, Integer.toString(i + 1));
                    name = cut(name, MAX_LENGTH - number.length()).replaceFirst("_$", "") + number;
                }
                names.put(i, taken.contains(name) ? PostgresFileFields.shortName(column) : name);
                taken.add(names.get(i));
            }
        }
        return names;
    }

    /** {@code customer_id} gives CUSTOMERID, and {@code replacement_cost} REPLA_COST. */
    static String shortened(String column) {
        String plain = Normalizer.normalize(column, Normalizer.Form.NFD)
                .replaceAll("\\p{M}", "")
                .replace("ß", "ss");
        if (plain.matches("[A-Za-z]\\w*") && plain.length() <= MAX_LENGTH) {
            return plain.toUpperCase(Locale.ROOT);
        }
        List<String> words = new ArrayList<>(WORD.matcher(plain)
                .results()
                .map(MatchResult::group)
                .map(word -> word.toUpperCase(Locale.ROOT))
                .toList());
        if (words.stream().allMatch(ReadableFieldNames::isNumber)) {
            return PostgresFileFields.shortName(column);
        } else if (isNumber(words.getFirst())) {
            words.addFirst("F");
        }
        if (lengthOf(words) <= MAX_LENGTH) {
            String apart = String.join("_", words);
            return apart.length() <= MAX_LENGTH ? apart : String.join("", words);
        }
        String apart = String.join("_", trimmed(words, MAX_LENGTH - (words.size() - 1), SHORTEST_WORD));
        return apart.length() <= MAX_LENGTH ? apart : cut(String.join("", trimmed(words, MAX_LENGTH, 1)), MAX_LENGTH);
    }

    /** Takes letters from the end of the longest word until all fit. A number tells columns apart, so it stays whole. */
    private static List<String> trimmed(List<String> whole, int room, int shortest) {
        List<String> words = new ArrayList<>(whole);
        while (lengthOf(words) > room) {
            int longest = -1;
            for (int i = 0; i < words.size(); i++) {
                int least = longest < 0 ? shortest : words.get(longest).length();
                longest = !isNumber(words.get(i)) && words.get(i).length() > least ? i : longest;
            }
            if (longest < 0) {
                break;
            }
            words.set(longest, cut(words.get(longest), words.get(longest).length() - 1));
        }
        return words;
    }

    private static boolean isNumber(String word) {
        return Character.isDigit(word.charAt(0));
    }

    private static int lengthOf(Collection<String> words) {
        return words.stream().mapToInt(String::length).sum();
    }

    private static String cut(String text, int length) {
        return text.substring(0, Math.min(text.length(), length));
    }
}
