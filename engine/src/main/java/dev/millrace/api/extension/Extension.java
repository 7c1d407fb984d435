package dev.millrace.api.extension;

import dev.millrace.change.Commit;
import dev.millrace.change.Message;
import dev.millrace.change.Problem;
import dev.millrace.change.TableSchema;

/**
 * A company's own rules for one subscription. A jar names its implementation in
 * {@code META-INF/services/dev.millrace.api.extension.Extension}.
 *
 * <p>Callbacks come one at a time and in the source's order. Tables and rows have the target's names, and the article's
 * filter and column rules are behind them. All since the last {@link #checkpoint} comes again after an {@link #abort}
 * or a crash. A callback that throws, or outlasts its time limit, stops the subscription with nothing lost.
 */
public interface Extension {
    int API_VERSION = 1;

    /** Return {@link #API_VERSION}. The compiler writes the number into the jar, and another one is refused at start. */
    int apiVersion();

    // The agent, which is the subscription at work. Skip means proceed.

    /** The first event. The context serves until {@link #shutdown}. */
    default Answer start(Context context) throws Exception {
        return Answer.PROCEED;
    }

    default Answer connected(Side side) throws Exception {
        return Answer.PROCEED;
    }

    default Answer lost(Side side, Problem problem) throws Exception {
        return Answer.PROCEED;
    }

    default Answer disconnecting(Side side) throws Exception {
        return Answer.PROCEED;
    }

    default Answer pause() throws Exception {
        return Answer.PROCEED;
    }

    default Answer resume() throws Exception {
        return Answer.PROCEED;
    }

    /** The agent ends in good order. */
    default Answer stop() throws Exception {
        return Answer.PROCEED;
    }

    /** The agent ends on an error. */
    default Answer terminating(Problem problem) throws Exception {
        return Answer.PROCEED;
    }

    /** The last event. The state is also written to {@code recovery_<agent id>.json}. */
    default Answer shutdown(ReplicationState state) throws Exception {
        return Answer.PROCEED;
    }

    // Tables

    /** Comes before a table's first row on each connection. Skip leaves out its rows for as long as that lasts. */
    default Answer open(TableSchema table) throws Exception {
        return Answer.PROCEED;
    }

    default Answer afterOpen(TableSchema table) throws Exception {
        return Answer.PROCEED;
    }

    /** Comes when the connection ends, and before a change of schema. Skip keeps it open, so no new opening follows. */
    default Answer close(TableSchema table) throws Exception {
        return Answer.PROCEED;
    }

    default Answer afterCreate(TableSchema table) throws Exception {
        return Answer.PROCEED;
    }

    /** Skip leaves the target's table as it is, and columns that it lacks are left out from then on. */
    default Answer alterSchema(TableSchema before, TableSchema after) throws Exception {
        return Answer.PROCEED;
    }

    /** A table is about to be loaded, refreshed or repaired. Skip leaves it as it is, to follow changes only. */
    default Answer resync(TableSchema table) throws Exception {
        return Answer.PROCEED;
    }

    /** The source emptied a table. Skip keeps the target's rows. */
    default Answer truncate(TableSchema table) throws Exception {
        return Answer.PROCEED;
    }

    // Transactions. Many of the source's share one of the target's, which ends in a checkpoint or an abort.

    /** Comes with the LSN of the first change that concerns the subscription. Skip leaves out the whole transaction. */
    default Answer begin(long lsn) throws Exception {
        return Answer.PROCEED;
    }

    /** Skip leaves out the whole transaction: an abort follows, and the ones before it come again. */
    default Answer commit(Commit transaction) throws Exception {
        return Answer.PROCEED;
    }

    /** The target's transaction was rolled back, and {@link Context#state} with it. */
    default Answer abort() throws Exception {
        return Answer.PROCEED;
    }

    /** A PostgreSQL logical message, or an entry written through the table API. Skip leaves it out. */
    default Answer logEntry(Message entry) throws Exception {
        return Answer.PROCEED;
    }

    /** The target is about to commit all up to this LSN. Skip keeps the queue from being released that far. */
    default Answer checkpoint(long lsn) throws Exception {
        return Answer.PROCEED;
    }

    // Rows. Skip leaves the change out.

    /** Stands in for whichever of the next four is not overridden. */
    default Answer row(RowEvent event) throws Exception {
        return Answer.PROCEED;
    }

    default Answer insert(RowEvent event) throws Exception {
        return row(event);
    }

    default Answer update(RowEvent event) throws Exception {
        return row(event);
    }

    default Answer delete(RowEvent event) throws Exception {
        return row(event);
    }

    /** An update that gives its row another key. */
    default Answer changeKey(RowEvent event) throws Exception {
        return row(event);
    }

    // Trouble

    /** Skip ignores a change that {@link Failure#skippable can be skipped}, and is logged as a decision. */
    default Answer exception(Failure failure) throws Exception {
        return Answer.PROCEED;
    }

    /** Asked where an article's conflict rule says that an extension decides. The first to decide settles it. */
    default Resolution conflict(Conflict conflict) throws Exception {
        return Resolution.UNDECIDED;
    }
}
