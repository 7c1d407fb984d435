package dev.millrace.conflict;

import dev.millrace.api.Article;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.ReadableTarget;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What a {@link ConflictHandler} may use of its subscription: the tables, their mappings and the target's transaction. */
public interface ApplyContext {
    /**
     * One article that the target has met.
     *
     * @param name the target's, in lower case
     * @param mapping asked for only when needed, since the target may not fit while a restructure is queued
     * @param loading whether its first load is under way
     */
    record Table(String name, Article article, TableSchema source, Supplier<RowMapping> mapping, boolean loading) {}

    boolean isReadable();

    /** Refuses a target that can only be written, in which no row can be in conflict. */
    ReadableTarget target();

    /** The target's checkpoint, read afresh. */
    Optional<Checkpoint> checkpoint();

    List<Table> tables();

    /** By its name in the target, in lower case. */
    Optional<Table> table(String name);

    /** The last commit of the source's queue that the target has. */
    long position();

    /** The serial of the target's checkpoint as we know it, or 0. */
    long serial();

    /** Commits one transaction in the target, at the same position. */
    void write(Runnable work);

    void drainTo(long lsn);

    /** Has a table that is in step compared, and the subscription stopped if it differs. */
    void verify(String table);

    /** Whether a pass brings it in line with a new schema or article, which lets rows that the source lacks be. */
    boolean isRefreshing(String table);

    /** Whether a pass makes it equal, as someone asked. */
    boolean isRepairing(String table);

    /** Has a pass give a table the source's rows, as after an edit of its article. */
    void refresh(String table);
}
