package dev.millrace.xbase.expression;

import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A value as a user writes it in a statement, in the spelling of a {@link Filter}. */
public final class Formula {
    private final Term term;

    private Formula(Term term) {
        this.term = term;
    }

    public static Formula compile(String source, TableSchema schema) {
        if (source.strip().equalsIgnoreCase("NULL") || source.strip().equalsIgnoreCase(".NULL.")) {
            return new Formula(new Term(Type.TEXT, _ -> null));
        }
        Columns columns = new Columns(schema, Language.FILTER, Set.of());
        return new Formula(Parser.parse(source, Language.FILTER, columns, false, "A value for " + schema.name())
                .term());
    }

    /** One of the Java types of {@link ColumnType}, or null for no value. A bare column gives just what it holds. */
    public @Nullable Object value(Row row) {
        if (term.column() >= 0) {
            return row.value(term.column());
        }
        return switch (term.in(new Scope(row))) {
            case null -> null;
            case Numeral number -> number.value();
            case Long moment -> Moments.value(moment, term.type() == Type.TIMESTAMP);
            case Object other -> other;
        };
    }
}
