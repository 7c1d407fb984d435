package dev.millrace.xbase.expression;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.xbase.expression.eval.JulianMillis;
import dev.millrace.xbase.expression.eval.Numeral;
import dev.millrace.xbase.expression.eval.Term;
import dev.millrace.xbase.expression.eval.TermType;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The values that a filter names, such as {@code :store}. A value is never read as part of the expression. It has the
 * type of what it is compared with, and is a text anywhere else.
 */
final class NamedValues {
    private final @Nullable Map<String, String> supplied;
    private final IdentityHashMap<Term, ExpressionToken> named = new IdentityHashMap<>();

    private NamedValues(@Nullable Map<String, String> supplied) {
        this.supplied = supplied;
    }

    static NamedValues of(Map<String, String> values) {
        Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        anyCase.putAll(values);
        return new NamedValues(anyCase);
    }

    /** Stands in for any values, to check a filter that no subscription has supplied yet. */
    static NamedValues any() {
        return new NamedValues(null);
    }

    Term text(ExpressionToken token, ColumnReferences columns) {
        String value = supplied == null ? "" : supplied.get(token.text());
        if (value == null) {
            throw Code.INVALID_ARGUMENT.exception(
                    "the subscription has no value for :" + token.text(),
                    "Give the subscription a filter value named %s.".formatted(token.text()));
        }
        String text = Normalizer.normalize(value, Normalizer.Form.NFC);
        columns.requireComparable(token, text);
        Term term = Term.literal(TermType.TEXT, text);
        named.put(term, token);
        return term;
    }

    /** A named value in the type of the term that it is compared with. Any other term stays as it is. */
    Term facing(Term term, Term other) {
        ExpressionToken token = named.get(term);
        if (token == null) {
            return term;
        }
        String text = supplied == null ? "0" : String.valueOf(term.literal()).strip();
        return switch (other.type()) {
            case TEXT -> term;
            case NUMBER -> {
                if (!text.matches("[-+]?(\\d{1,100}(\\.\\d{0,100})?|\\.\\d{1,100})")) {
                    throw mistyped(token, "a number", "12 or -3.5");
                }
                BigDecimal number = new BigDecimal(text);
                yield Term.literal(TermType.NUMBER, Numeral.of(number, number.scale()));
            }
            case LOGICAL ->
                switch (text.toLowerCase(Locale.ROOT)) {
                    case "true", "t", ".t.", "yes", "y", "1" -> Term.literal(TermType.LOGICAL, true);
                    case "false", "f", ".f.", "no", "n", "0" -> Term.literal(TermType.LOGICAL, false);
                    default -> throw mistyped(token, "true or false", "true");
                };
            case DATE, TIMESTAMP -> {
                if (supplied != null && JulianMillis.parse(text) == null) {
                    throw mistyped(token, "a date", "2024-01-31 or 2024-01-31 14:30:00");
                }
                // It stays a text, which a comparison reads as SQL does.
                yield Term.literal(TermType.TEXT, supplied == null ? "2000-01-01" : text);
            }
        };
    }

    private static ProblemException mistyped(ExpressionToken token, String type, String example) {
        return Code.INVALID_ARGUMENT.exception(
                "the subscription's value for :%s must be %s".formatted(token.text(), type),
                "Write it like %s.".formatted(example));
    }
}
