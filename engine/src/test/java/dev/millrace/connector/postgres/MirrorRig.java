package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.TableSurvey;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A mirror of a database, driven through the public API alone. */
final class MirrorRig implements AutoCloseable {
    final Path dictionary;
    final List<TableSurvey> tables;
    final String name;
    Engine engine;

    MirrorRig(Path home, String source, String target) {
        this(plan(home, source, target, false));
    }

    MirrorRig(MirrorPlan plan) {
        Mirror mirror = Millrace.load().mirror(plan);
        dictionary = plan.dictionary();
        tables = mirror.tables();
        name = mirror.subscription();
        engine = mirror.engine();
    }

    static MirrorPlan plan(Path home, String source, String target, boolean changesOnly) {
        return MirrorPlan.of(source, target)
                .withDictionary(home.resolve("shop.add"))
                .withChangesOnly(changesOnly);
    }

    SubscriptionStatus process() {
        return engine.replication().process().subscription(name).orElseThrow();
    }

    MirrorRig settle() {
        SubscriptionStatus status = process();
        assertThat(status.state()).as("%s", status.problem()).isEqualTo(State.CAUGHT_UP);
        return this;
    }

    void assertEqual() {
        settle();
        assertThat(engine.repairs().compare(name).differences()).isEmpty();
    }

    Problem stop() {
        SubscriptionStatus status = process();
        assertThat(status.state()).as("%s", status.problem()).isEqualTo(State.STOPPED);
        return status.problem();
    }

    String slot() {
        return engine.replication().status().source().retention().slot();
    }

    /** Does something while no engine is reading the slot. */
    void whileClosed(Runnable work) {
        engine.close();
        work.run();
        engine = Engine.open(dictionary);
    }

    void filter(String table, String condition) {
        Article old = engine.setup().definitions().article("mirror", table).orElseThrow();
        engine.setup()
                .apply(new Edit.AlterArticle(
                        table,
                        new Article(
                                "mirror",
                                table,
                                table,
                                "",
                                old.identity(),
                                condition,
                                true,
                                old.columns(),
                                old.merging(),
                                old.conflicts(),
                                Direction.BOTH,
                                Map.of(),
                                false)));
    }

    @Override
    public void close() {
        engine.close();
    }
}
