package dev.millrace.runtime.extension;

import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Context;
import dev.millrace.api.extension.Cues;
import dev.millrace.api.extension.Extension;
import dev.millrace.api.extension.Failure;
import dev.millrace.api.extension.ReplicationState;
import dev.millrace.api.extension.RowEvent;
import dev.millrace.api.extension.Side;
import dev.millrace.change.Commit;
import dev.millrace.change.Message;
import dev.millrace.change.Problem;
import dev.millrace.change.TableSchema;

/** Tells its {@link Cues} of every event, and answers as they say. */
public final class Recorder implements Extension {
    private Context context;
    private Cues cues;

    @Override
    public int apiVersion() {
        return API_VERSION;
    }

    @Override
    public Answer start(Context given) throws Exception {
        context = given;
        cues = Cues.of(given);
        return cues.hear(context, "start", "", getClass().getClassLoader());
    }

    @Override
    public Answer connected(Side side) throws Exception {
        return cues.hear(context, "connected", side, side);
    }

    @Override
    public Answer lost(Side side, Problem problem) throws Exception {
        return cues.hear(context, "lost", side, problem);
    }

    @Override
    public Answer disconnecting(Side side) throws Exception {
        return cues.hear(context, "disconnecting", side, side);
    }

    @Override
    public Answer pause() throws Exception {
        return cues.hear(context, "pause", "", "");
    }

    @Override
    public Answer resume() throws Exception {
        return cues.hear(context, "resume", "", "");
    }

    @Override
    public Answer stop() throws Exception {
        return cues.hear(context, "stop", "", "");
    }

    @Override
    public Answer abort() throws Exception {
        return cues.hear(context, "abort", "", "");
    }

    @Override
    public Answer terminating(Problem problem) throws Exception {
        return cues.hear(context, "terminating", problem.code(), problem);
    }

    @Override
    public Answer shutdown(ReplicationState state) throws Exception {
        return cues.hear(context, "shutdown", "", state);
    }

    @Override
    public Answer open(TableSchema table) throws Exception {
        return cues.hear(context, "open", table.name(), table);
    }

    @Override
    public Answer afterOpen(TableSchema table) throws Exception {
        return cues.hear(context, "afterOpen", table.name(), table);
    }

    @Override
    public Answer close(TableSchema table) throws Exception {
        return cues.hear(context, "close", table.name(), table);
    }

    @Override
    public Answer afterCreate(TableSchema table) throws Exception {
        return cues.hear(context, "afterCreate", table.name(), table);
    }

    @Override
    public Answer resync(TableSchema table) throws Exception {
        return cues.hear(context, "resync", table.name(), table);
    }

    @Override
    public Answer truncate(TableSchema table) throws Exception {
        return cues.hear(context, "truncate", table.name(), table);
    }

    @Override
    public Answer alterSchema(TableSchema before, TableSchema after) throws Exception {
        return cues.hear(context, "alterSchema", after.name(), after);
    }

    @Override
    public Answer begin(long lsn) throws Exception {
        return cues.hear(context, "begin", "", lsn);
    }

    @Override
    public Answer commit(Commit transaction) throws Exception {
        return cues.hear(context, "commit", "", transaction);
    }

    @Override
    public Answer logEntry(Message entry) throws Exception {
        return cues.hear(context, "logEntry", entry.prefix(), entry);
    }

    @Override
    public Answer checkpoint(long lsn) throws Exception {
        return cues.hear(context, "checkpoint", "", lsn);
    }

    @Override
    public Answer insert(RowEvent event) throws Exception {
        return cues.hear(context, "insert", event.images().getFirst().get("ID"), event);
    }

    @Override
    public Answer update(RowEvent event) throws Exception {
        return cues.hear(context, "update", event.images().getFirst().get("ID"), event);
    }

    @Override
    public Answer delete(RowEvent event) throws Exception {
        return cues.hear(context, "delete", event.images().getFirst().get("ID"), event);
    }

    @Override
    public Answer changeKey(RowEvent event) throws Exception {
        return cues.hear(context, "changeKey", event.images().getFirst().get("ID"), event);
    }

    @Override
    public Answer exception(Failure failure) throws Exception {
        return cues.hear(context, "exception", failure.problem().code(), failure);
    }
}
