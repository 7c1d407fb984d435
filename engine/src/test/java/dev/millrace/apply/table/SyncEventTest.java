package dev.millrace.apply.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyncEventTest {
    /** A dash leaves the table as it is, cursor and all. */
    private static final String TRANSITIONS = """
                                 FOLLOW       CHANGES_ONLY EMPTY        LOAD         REFRESH      CATCH_UP     REPAIR       RESCUE       VERIFY
            REDEFINED            REFRESH      -            -            REFRESH      REFRESH      CATCH_UP     REPAIR       RESCUE       VERIFY
            CHANGES_MISSED       CATCH_UP     -            -            CATCH_UP     CATCH_UP     CATCH_UP     REPAIR       RESCUE       VERIFY
            SOURCE_REVISED       REPAIR       -            -            REPAIR       REPAIR       CATCH_UP     REPAIR       RESCUE       VERIFY
            TARGET_REPLACED      VERIFY       -            CATCH_UP     CATCH_UP     CATCH_UP     CATCH_UP     REPAIR       RESCUE       VERIFY
            DIFFERENCE_SUSPECTED VERIFY       -            -            -            -            -            -            -            -
            OTHER_ROWS_ACCEPTED  REFRESH      -            REFRESH      REFRESH      REFRESH      CATCH_UP     REPAIR       RESCUE       REFRESH
            CHUNK_WRITTEN        -            -            LOAD         LOAD         REFRESH      CATCH_UP     REPAIR       REPAIR       VERIFY
            PASS_ENDED           FOLLOW       FOLLOW       FOLLOW       FOLLOW       FOLLOW       FOLLOW       FOLLOW       FOLLOW       FOLLOW
            EMPTIED              EMPTY        EMPTY        EMPTY        EMPTY        EMPTY        EMPTY        EMPTY        EMPTY        EMPTY
            REPAIR_CHOSEN        REPAIR       REPAIR       REPAIR       REPAIR       REPAIR       REPAIR       REPAIR       REPAIR       REPAIR
            RESCUE_CHOSEN        RESCUE       RESCUE       RESCUE       RESCUE       RESCUE       RESCUE       RESCUE       RESCUE       RESCUE
            CHANGES_ONLY_CHOSEN  CHANGES_ONLY CHANGES_ONLY CHANGES_ONLY CHANGES_ONLY CHANGES_ONLY CHANGES_ONLY CHANGES_ONLY CHANGES_ONLY CHANGES_ONLY
            """;

    @Test
    void everyEventLeadsFromEveryPhaseWhereTheTableSays() {
        List<List<String>> rows = TRANSITIONS
                .lines()
                .map(line -> List.of(line.strip().split(" +")))
                .toList();
        assertThat(rows.getFirst())
                .isEqualTo(Stream.of(SyncPhase.values()).map(Enum::name).toList());

        assertThat(rows.subList(1, rows.size()))
                .isEqualTo(Stream.of(SyncEvent.values())
                        .map(event -> Stream.concat(
                                        Stream.of(event.name()),
                                        Stream.of(SyncPhase.values())
                                                .map(phase -> event.from(phase)
                                                        .map(Enum::name)
                                                        .orElse("-")))
                                .toList())
                        .toList());
    }

    @Test
    void aPassStartsOverUnlessTheEventLeavesTheTableAlone() {
        TableSyncState repairing = TableSyncState.parse("REPAIR|ours|d|e|backward|42");

        assertThat(repairing.after(SyncEvent.REDEFINED).stored()).isEqualTo("REPAIR|ours|d|e||");
        assertThat(repairing.after(SyncEvent.DIFFERENCE_SUSPECTED)).isEqualTo(repairing);
    }

    @Test
    void aReplacedTableWithIncompleteRowsCatchesUpAndIsNotJustVerified() {
        assertThat(TableSyncState.parse("FOLLOW||d|e| patchy|")
                        .after(SyncEvent.TARGET_REPLACED)
                        .phase())
                .isEqualTo(SyncPhase.CATCH_UP);
    }

    @ParameterizedTest
    @CsvSource({"LOAD|ours|d|e||, EMPTY", "LOAD|ours|d|e||a|b, LOAD", "VERIFY||d|e|backward patchy|7, VERIFY"})
    void theReleasedStoredFormStays(String stored, SyncPhase phase) {
        assertThat(TableSyncState.parse(stored).phase()).isEqualTo(phase);
        assertThat(TableSyncState.parse(stored).stored()).isEqualTo(stored);
    }
}
