package dev.millrace.runtime.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Conflicts;
import dev.millrace.api.Edit;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConflictEventsTest {
    private static final String COPY = "copy";

    @TempDir
    Path home;

    @Test
    void aConflictIsCountedAndItsChoiceAndOverturnAreLoggedWithKeyAndUser() {
        try (Rig rig = new Rig(home)) {
            TestTables items = rig.published("items", "ID N5, NAME C6");
            items.append(7, "bolt");
            Article article = rig.engine().setup().definitions().articles().getFirst();
            rig.engine()
                    .setup()
                    .apply(new Edit.AlterArticle(
                            article.name(), article.withConflicts(new ConflictRule(true, ConflictRule.Kind.STOP, ""))));
            TestDatabase copy = rig.subscribeSqlite(COPY);
            rig.settle();
            assertThat(rig.status(COPY).conflicts()).isZero();
            copy.execute("update items set name = 'there'");
            items.update(1, "NAME", "here");
            assertThat(rig.process(COPY).state()).isEqualTo(State.STOPPED);
            assertThat(rig.status(COPY).conflicts()).isEqualTo(1);

            Conflicts conflicts = rig.engine().conflicts();
            long id = conflicts.list(COPY, 1).getFirst().id();
            conflicts.keep(COPY, id, Conflicts.Side.SOURCE, false);
            assertThat(rig.status(COPY).conflicts()).isEqualTo(1);
            conflicts.keep(COPY, id, Conflicts.Side.TARGET, false);
            rig.restart();

            assertThat(copy.query("select name from items")).containsExactly("there");
            assertThat(rig.status(COPY).conflicts()).isEqualTo(1);
            String who = System.getProperty("user.name");
            assertThat(rig.engine().monitor().eventsAfter(0, 100))
                    .filteredOn(event -> event.kind() == LoggedEvent.Kind.DECISION)
                    .map(event -> String.join("|", event.user(), event.table(), event.key(), event.message()))
                    .containsExactly(
                            who + "|items|ID=7|Kept the source's row in conflict %d.".formatted(id),
                            who + "|items|ID=7|Kept the target's row in conflict %d.".formatted(id));
        }
    }
}
