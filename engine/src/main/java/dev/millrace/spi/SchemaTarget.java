package dev.millrace.spi;

import dev.millrace.change.Change;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.spi.inventory.SchemaObject;
import dev.millrace.spi.inventory.SchemaStatement;
import dev.millrace.spi.inventory.SourceSchema;
import dev.millrace.spi.inventory.TableDetails;
import java.util.List;

/** A target that takes schema objects as well as rows. Names are the target's. It is called outside any transaction. */
public interface SchemaTarget {
    /** Such as "postgresql". A source of the same system can give its own statements. */
    String dialect();

    /** What would make the table with its details and the relations in which it is the child. It changes nothing. */
    List<SchemaStatement> statementsFor(TableSchema table, TableDetails details, List<Relation> relations);

    /** What {@link Target#apply} would run for this restructure. It changes nothing. */
    List<String> statementsFor(Change.Alter alter);

    /** Those whose object the target lacks. An equal index or foreign key under another name counts as present. Statements of {@link #statementsFor} must come from this very instance. */
    List<SchemaStatement> missing(List<SchemaStatement> statements);

    /** Those of the source's own statements whose object the target has under that name, but defined otherwise. */
    default List<SchemaStatement> differing(List<SchemaStatement> statements) {
        return List.of();
    }

    /** Runs them in order, all or none where the database can. A table made here counts as one that we created. */
    void execute(List<SchemaStatement> statements);

    /** Makes a foreign key of {@link #statementsFor} that only later writes must satisfy. It refuses any other statement. */
    void addUnvalidated(SchemaStatement foreignKey);

    /** Foreign keys to or from the table or its partitions that the target does not apply to our writes, which a cutover must check by {@link #countOrphans}. */
    default List<Relation> unenforcedKeys(String table) {
        return List.of();
    }

    /** The names of the triggers and rules that act on our writes to the table. */
    default List<String> triggers(TableSchema table) {
        return List.of();
    }

    /** Drops what the source's own statements demand of these columns' values, now that they no longer arrive as they are. */
    default void dropConstraints(TableSchema table, List<String> columns) {}

    /** How many rows of the child refer to no row of the parent. */
    long countOrphans(Relation relation);

    /** Brings the target's sequences of these names to the source's values, or else the counters of their columns, and returns those that it lacks. */
    List<SchemaObject> setSequences(List<SourceSchema.Sequence> sequences);
}
