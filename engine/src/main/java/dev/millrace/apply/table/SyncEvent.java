package dev.millrace.apply.table;

import static dev.millrace.apply.table.SyncPhase.CATCH_UP;
import static dev.millrace.apply.table.SyncPhase.CHANGES_ONLY;
import static dev.millrace.apply.table.SyncPhase.EMPTY;
import static dev.millrace.apply.table.SyncPhase.FOLLOW;
import static dev.millrace.apply.table.SyncPhase.LOAD;
import static dev.millrace.apply.table.SyncPhase.REFRESH;
import static dev.millrace.apply.table.SyncPhase.REPAIR;
import static dev.millrace.apply.table.SyncPhase.RESCUE;
import static dev.millrace.apply.table.SyncPhase.VERIFY;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that can happen to a target table, and the one table of transitions between its phases. */
public enum SyncEvent {
    /** Its article or its columns changed. */
    REDEFINED,
    /** The queue lacks some of its changes, and the source may have gone back in time. */
    CHANGES_MISSED,
    /** The source changed rows without logging them, and is right. */
    SOURCE_REVISED,
    /** The target says that it was restored or replaced. */
    TARGET_REPLACED,
    /** Something suggests that it differs. */
    DIFFERENCE_SUSPECTED,
    /** It may hold rows that the source lacks, and is to get the source's beside them. */
    OTHER_ROWS_ACCEPTED,
    /** A pass has committed a chunk, and has more to do. */
    CHUNK_WRITTEN,
    PASS_ENDED,
    EMPTIED,
    REPAIR_CHOSEN,
    /** A repair of a stopped subscription. */
    RESCUE_CHOSEN,
    CHANGES_ONLY_CHOSEN;

    /** The phase that this event leads to, or empty if the table stays as it is, cursor and all. */
    Optional<SyncPhase> from(SyncPhase phase) {
        return Optional.ofNullable(
                switch (this) {
                    case REDEFINED -> outdated(phase, REFRESH);
                    case CHANGES_MISSED -> outdated(phase, CATCH_UP);
                    case SOURCE_REVISED -> outdated(phase, REPAIR);
                    case TARGET_REPLACED ->
                        switch (phase) {
                            case CHANGES_ONLY -> null;
                            case FOLLOW, VERIFY -> VERIFY;
                            case EMPTY, LOAD, REFRESH, CATCH_UP -> CATCH_UP;
                            case REPAIR, RESCUE -> phase;
                        };
                    case DIFFERENCE_SUSPECTED -> phase == FOLLOW ? VERIFY : null;
                    case OTHER_ROWS_ACCEPTED ->
                        switch (phase) {
                            case CHANGES_ONLY -> null;
                            case FOLLOW, EMPTY, LOAD, REFRESH, VERIFY -> REFRESH;
                            case CATCH_UP, REPAIR, RESCUE -> phase;
                        };
                    case CHUNK_WRITTEN ->
                        switch (phase) {
                            case FOLLOW, CHANGES_ONLY -> null;
                            case EMPTY -> LOAD;
                            case RESCUE -> REPAIR;
                            case LOAD, REFRESH, CATCH_UP, REPAIR, VERIFY -> phase;
                        };
                    case PASS_ENDED -> FOLLOW;
                    case EMPTIED -> EMPTY;
                    case REPAIR_CHOSEN -> REPAIR;
                    case RESCUE_CHOSEN -> RESCUE;
                    case CHANGES_ONLY_CHOSEN -> CHANGES_ONLY;
                });
    }

    /** A pass that already looks at every row starts over, and keeps its own rule for extra rows. */
    private static @Nullable SyncPhase outdated(SyncPhase phase, SyncPhase remedy) {
        return switch (phase) {
            case CHANGES_ONLY, EMPTY -> null;
            case FOLLOW, LOAD, REFRESH -> remedy;
            case CATCH_UP, REPAIR, RESCUE, VERIFY -> phase;
        };
    }
}
