package dev.millrace.xbase.expression;

import dev.millrace.change.Dirt;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A value as a user writes it in a statement, in the spelling of a {@link Filter}. */
public final class Formula {
    private final Term term;
    private final List<Integer> columns;

    private Formula(Term term, List<Integer> columns) {
        this.term = term;
        this.columns = columns;
    }

    public static Formula compile(String source, TableSchema schema) {
        return compile(source, schema, Set.of());
    }

    /** A formula to which the given kinds of dirty cell are null. */
    public static Formula compile(String source, TableSchema schema, Set<Dirt> readAsNull) {
        if (source.strip().equalsIgnoreCase("NULL") || source.strip().equalsIgnoreCase(".NULL.")) {
            return new Formula(new Term(Type.TEXT, _ -> null), List.of());
        }
        Columns columns = new Columns(schema, Language.FILTER, readAsNull);
        Term term = Parser.parse(source, Language.FILTER, columns, false, "A value for " + schema.name())
                .term();
        return new Formula(term, columns.used());
    }

    Type type() {
        return term.type();
    }

    /** The positions of the columns that it reads. */
    List<Integer> columns() {
        return columns;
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
