package dev.millrace.xbase.expression;

import dev.millrace.change.Dirt;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.xbase.expression.eval.EvaluationScope;
import dev.millrace.xbase.expression.eval.Language;
import dev.millrace.xbase.expression.eval.Term;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An article's row filter, in xBase or SQL syntax. Texts compare whole, by character, without their trailing spaces. */
public final class RowFilter {
    private final Term condition;
    private final List<Integer> columns;

    private RowFilter(Term condition, List<Integer> columns) {
        this.condition = condition;
        this.columns = columns;
    }

    /** A filter that stops at a dirty cell. A blank one passes every row. */
    public static RowFilter compile(String source, TableSchema schema) {
        return compile(source, schema, Set.of());
    }

    /** A filter to which the given kinds of dirty cell are null. */
    public static RowFilter compile(String source, TableSchema schema, Set<Dirt> readAsNull) {
        return compile(source, Map.of(), schema, readAsNull);
    }

    /** A filter with the values that it names, such as {@code :store}. */
    public static RowFilter compile(
            String source, Map<String, String> values, TableSchema schema, Set<Dirt> readAsNull) {
        return compile(source, NamedValues.of(values), schema, readAsNull);
    }

    /** Checks a filter whatever values it will be given, and returns the positions of the columns that it reads. */
    public static List<Integer> columnsOf(String source, TableSchema schema) {
        return compile(source, NamedValues.any(), schema, Set.of()).columns();
    }

    private static RowFilter compile(String source, NamedValues values, TableSchema schema, Set<Dirt> readAsNull) {
        ColumnReferences columns = new ColumnReferences(schema, Language.FILTER, readAsNull);
        Term condition = ExpressionParser.parse(
                        source.isBlank() ? ".T." : source,
                        Language.FILTER,
                        columns,
                        values,
                        true,
                        "The filter on " + schema.name())
                .term();
        return new RowFilter(condition, columns.used());
    }

    /** Whether a row meets the condition. One for which it is unknown does not. */
    public boolean test(Row row) {
        return condition.in(new EvaluationScope(row)) instanceof Boolean holds && holds;
    }

    /** The positions of the columns that it reads. */
    public List<Integer> columns() {
        return columns;
    }
}
