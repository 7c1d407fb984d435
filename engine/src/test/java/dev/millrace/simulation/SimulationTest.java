package dev.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest extends WithSilentLog {
    private final Simulate simulate = new Simulate();

    @Test
    void noScheduleLosesOrDoublesAChange() {
        // The others have a spoilt anchor, a rival in a restored target, and torn records with no room to mend them.
        LongStream.concat(LongStream.rangeClosed(1, 300), LongStream.of(33_342, 33_818, 73_313, 83_905))
                .forEach(seed -> simulate.play(Plan.of(seed)));
        assertThat(simulate.failures()).isEmpty();
        assertThat(simulate.struck()).containsExactlyInAnyOrder(Fault.values());
    }

    @Test
    void aShortScriptSurvivesEachFaultAtEachOfItsWrites() {
        simulate.strikeEveryIo(Plan.of(1));
        assertThat(simulate.failures()).isEmpty();
        assertThat(simulate.struck()).containsAll(Fault.AT_IO);
    }

    @Test
    void aSeedPlaysTheSameEveryTime() {
        for (long seed = 1; seed <= 15; seed++) {
            assertThat(simulate.play(Plan.of(seed)).trace())
                    .isNotEmpty()
                    .isEqualTo(simulate.play(Plan.of(seed)).trace());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "**/*.segment",
                "**/queue",
                "**/branch/*.dbf",
                "**/branch/*.fpt",
                "**/branch/*.cdx",
                "**/branch/**/ledger.*",
                "**/shop/*.dbf"
            })
    void theSimulatorNoticesASyncThatIsLeftOut(String files) {
        Predicate<Path> leftOut = World.ROOT.getFileSystem().getPathMatcher("glob:" + files)::matches;
        Optional<Plan> caught = LongStream.rangeClosed(1, 2000)
                .mapToObj(Plan::of)
                .filter(plan -> plan.has(Fault.POWER_CUT))
                .filter(plan -> fails(plan.withoutSyncOf(leftOut)))
                .findFirst();
        assertThat(caught).hasValueSatisfying(plan -> assertThat(fails(plan)).isFalse());
    }

    private static boolean fails(Plan plan) {
        Simulate once = new Simulate();
        once.play(plan);
        return !once.failures().isEmpty();
    }
}
