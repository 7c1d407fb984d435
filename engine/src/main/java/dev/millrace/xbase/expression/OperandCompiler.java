package dev.millrace.xbase.expression;

import dev.millrace.change.Values;
import dev.millrace.xbase.expression.eval.JulianMillis;
import dev.millrace.xbase.expression.eval.Language;
import dev.millrace.xbase.expression.eval.Numeral;
import dev.millrace.xbase.expression.eval.Term;
import dev.millrace.xbase.expression.eval.TermType;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles the leaves of an expression: literals and column names. */
final class OperandCompiler {
    /** How many columns and quoted texts had been read at some point. */
    record Mark(int columns, int quotedTexts) {}

    private static final Pattern DATE_WRAPPING = Pattern.compile("^\\s*(?:\\^|(?i:d|ts|t)\\s*')|'\\s*$");

    private final ExpressionTokens tokens;
    private final Language language;
    private final ColumnReferences columns;
    private final @Nullable NamedValues values;
    private final List<ExpressionToken> quotedTexts = new ArrayList<>();
    private int columnCount;
    private boolean quotesColumns;

    OperandCompiler(
            ExpressionTokens tokens, Language language, ColumnReferences columns, @Nullable NamedValues values) {
        this.values = values;
        this.tokens = tokens;
        this.language = language;
        this.columns = columns;
    }

    Term next() {
        ExpressionToken token = tokens.take();
        return switch (token.kind()) {
            case NUMBER -> number(new BigDecimal(token.text()));
            case TEXT -> text(token);
            case QUOTED -> language == Language.FILTER ? quoted(token) : text(token);
            case COLUMN -> column(token);
            case DATE -> moment(token, DATE_WRAPPING.matcher(token.text()).replaceAll(""));
            case VALUE -> value(token);
            case NAME, SYMBOL, END -> word(token);
        };
    }

    Term isNull(Term subject) {
        return new Term(
                TermType.LOGICAL,
                scope -> subject.in(scope) == null
                        || (subject.column() >= 0 && !Values.hasValue(scope.row(), subject.column())));
    }

    Mark mark() {
        return new Mark(columnCount, quotedTexts.size());
    }

    /** {@code "CTY" <> 'Lyon'} is a sound comparison of two texts, and would publish every row. */
    void refuseMistypedColumn(Mark start) {
        if (columnCount == start.columns() && quotedTexts.size() > start.quotedTexts()) {
            throw columns.unknown(quotedTexts.get(start.quotedTexts()));
        }
    }

    static Term moment(ExpressionToken token, String text) {
        if (text.chars().noneMatch(Character::isLetterOrDigit)) {
            return Term.literal(TermType.DATE, JulianMillis.EMPTY);
        }
        Long moment = JulianMillis.parse(text);
        if (moment == null) {
            throw token.fault(
                    "there is no date with its year first", "Write it like '2024-01-31' or '2024-01-31 14:30:00'.");
        }
        return Term.literal(text.contains(":") ? TermType.TIMESTAMP : TermType.DATE, moment);
    }

    private static Term number(BigDecimal value) {
        return Term.literal(TermType.NUMBER, Numeral.of(value, value.scale()));
    }

    private Term text(ExpressionToken token) {
        if (language == Language.INDEX) {
            return Term.literal(TermType.TEXT, token.text());
        }
        String text = Normalizer.normalize(token.text(), Normalizer.Form.NFC);
        columns.requireComparable(token, text);
        return Term.literal(TermType.TEXT, text);
    }

    private Term value(ExpressionToken token) {
        if (values == null) {
            throw token.fault("only a filter can name a subscription's value", "Write the value itself.");
        }
        return values.text(token, columns);
    }

    /** A term as it reads opposite another, which gives a named value its type. */
    Term facing(Term term, Term other) {
        return values == null ? term : values.facing(term, other);
    }

    private Term quoted(ExpressionToken token) {
        if (!columns.has(token.text()) && !tokens.sees(".")) {
            quotedTexts.add(token);
            return text(token);
        }
        boolean whereTextIsUsual =
                Stream.of("=", "==", "!=", "<>", "#", ",", "LIKE").anyMatch(tokens.peek(-2)::is)
                        || tokens.peek(-3).is("IN");
        if (whereTextIsUsual && !quotesColumns && token.text().matches("\\w+")) {
            throw token.fault(
                    "\"%s\" may be a text or the column of that name".formatted(token.text()),
                    "Put a text in single quotes, and leave this column's name bare.");
        }
        quotesColumns = true;
        return column(token);
    }

    private Term word(ExpressionToken token) {
        boolean bare = token.kind() == ExpressionToken.Kind.NAME;
        boolean keyword = bare && language == Language.FILTER && !columns.has(token.text());
        if (token.is(".T.") || token.is(".Y.") || (keyword && token.is("TRUE"))) {
            return Term.literal(TermType.LOGICAL, true);
        }
        if (token.is(".F.") || token.is(".N.") || (keyword && token.is("FALSE"))) {
            return Term.literal(TermType.LOGICAL, false);
        }
        if (token.is(".NULL.") || (keyword && token.is("NULL"))) {
            throw token.fault("nothing can be compared with NULL", "Write IS NULL or IS NOT NULL.");
        }
        if (tokens.peek().kind() == ExpressionToken.Kind.TEXT
                && Stream.of("DATE", "TIME", "TIMESTAMP").anyMatch(token::is)) {
            // It stays a text, which a comparison reads as SQL does.
            Term text = text(tokens.peek());
            moment(tokens.peek(), tokens.take().text());
            return text;
        }
        if (!bare) {
            throw token.fault("a column or value is missing", "Complete the expression.");
        }
        return column(token);
    }

    private Term column(ExpressionToken first) {
        columnCount++;
        return tokens.skip("->", ".") ? columns.read(first, tokens.take()) : columns.read(first);
    }
}
