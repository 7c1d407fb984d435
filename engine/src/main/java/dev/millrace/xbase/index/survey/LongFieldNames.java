package dev.millrace.xbase.index.survey;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.xbase.container.Containers;
import dev.millrace.xbase.expression.Expression;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.table.TableDialect;
import dev.millrace.xbase.table.TableFile;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * The tags of a table in a Visual FoxPro database name its fields as the container does. A copy has no container, so
 * its programs know only the names in the table's header.
 */
public final class LongFieldNames {
    private final TableSchema schema;
    private final boolean visualFoxPro;
    private final List<String> longNames;

    /** {@code longNames} go by position. Without them, a name stands for the only field that can be short for it. */
    public LongFieldNames(TableFile table, List<String> longNames) {
        this.schema = table.schema();
        this.visualFoxPro = table.layout().dialect() == TableDialect.VISUAL_FOXPRO;
        this.longNames = longNames.size() == schema.columns().size() ? longNames : List.of();
    }

    /** Reads them from the table's container. If that cannot be read, names that clash stay unresolved. */
    public static LongFieldNames of(TableFile table, Containers containers) {
        try {
            return new LongFieldNames(table, containers.fieldNames(table));
        } catch (ProblemException e) {
            if (e.code() == Code.TABLE_LOCKED) {
                throw e;
            }
            return new LongFieldNames(table, List.of());
        }
    }

    /** The tag with the header's names in its expressions. */
    public TagDefinition shortened(TagDefinition tag) {
        return visualFoxPro ? tag.renamed(this::fieldOf) : tag;
    }

    private String fieldOf(String name) {
        int position = IntStream.range(0, longNames.size())
                .filter(i -> longNames.get(i).equalsIgnoreCase(name))
                .findFirst()
                .orElseGet(() -> Expression.certainColumn(name, schema));
        String field = position < 0 ? name : schema.column(position).name();
        // FoxPro stores the names in an expression in lower case.
        return field.equalsIgnoreCase(name) ? name : field.toLowerCase(Locale.ROOT);
    }
}
