package dev.millrace.runtime.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.runtime.monitor.Verdict.Tables;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VerdictTest {
    private static final List<Problem> ALL =
            Stream.of(Code.values()).map(code -> code.problem("", "")).toList();

    @Test
    void caughtUpNeedsEveryFactToBeGood() {
        assertThat(Verdict.of(facts(List.of(), null, Tables.IN_STEP, 0, true)))
                .isEqualTo(new Verdict(State.CAUGHT_UP, null));
        assertThat(Verdict.of(facts(List.of(), null, Tables.IN_STEP, 1, true)).state())
                .isEqualTo(State.BEHIND);
        assertThat(Verdict.of(facts(List.of(), null, Tables.IN_STEP, 0, false)).state())
                .isEqualTo(State.UNKNOWN);
        assertThat(Verdict.of(facts(List.of(), null, Tables.UNCHECKED, 0, true)).state())
                .isEqualTo(State.UNKNOWN);
        assertThat(Verdict.of(facts(List.of(), null, Tables.SYNCING, 0, true)).state())
                .isEqualTo(State.LOADING);
    }

    @Test
    void noProblemIsGreenOrGoesUnnamed() {
        assertThat(ALL)
                .allSatisfy(problem -> assertThat(List.of(
                                Verdict.of(facts(List.of(problem), null, Tables.IN_STEP, 0, true)),
                                Verdict.of(facts(List.of(), problem, Tables.IN_STEP, 0, true))))
                        .allSatisfy(verdict -> {
                            assertThat(verdict.state()).isIn(State.STOPPED, State.WAITING);
                            assertThat(verdict.problem()).isEqualTo(problem);
                        }));
    }

    @Test
    void whatNeedsAPersonIsNamedAheadOfWhatMayPass() {
        Problem locked = Code.TABLE_LOCKED.problem("", "");
        Problem full = Code.DISK_FULL.problem("", "");
        Problem question = Code.TABLE_RESTORED.problem("", "");

        assertThat(Verdict.of(facts(List.of(locked, full), locked, Tables.IN_STEP, 0, true)))
                .isEqualTo(new Verdict(State.WAITING, full));
        assertThat(Verdict.of(facts(List.of(locked, question), locked, Tables.IN_STEP, 0, true)))
                .isEqualTo(new Verdict(State.STOPPED, question));
    }

    private static Verdict.Facts facts(
            List<Problem> troubles, Problem waitingFor, Tables tables, long behind, boolean lookedLately) {
        return new Verdict.Facts(false, null, null, troubles, waitingFor, tables, behind, lookedLately);
    }
}
