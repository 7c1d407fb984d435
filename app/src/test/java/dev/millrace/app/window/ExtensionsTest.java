package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.ExtensionSetup;
import dev.millrace.testing.ExtensionJars;
import dev.millrace.testing.IdleExtension;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExtensionsTest extends AtTheWindow {
    @Test
    void extensionsAreAddedOrderedConfiguredAndCounted() {
        openReplicatingToSqlite();
        Path jar = ExtensionJars.pack(shop.resolve("audit.jar"), IdleExtension.class);

        dba.chooses("Extensions…", "copy").sees("No extensions.");
        dba.willPick(jar).clicks("Add jar…").willPick(jar).clicks("Add jar…").sees("audit2");
        dba.fills("#settings", "token").clicks("#saveExtensions").sees("has no =");
        dba.fills("#settings", "token = hunter2").clicks("Move up", "#saveExtensions");
        dba.sees("token = •").noLongerSees("hunter2");
        dba.fills("#seconds", "5").clicks("#saveExtensions");
        dba.waitsUntil("it is saved", () -> stored().getFirst().timeLimit().toSeconds() == 5);

        assertThat(stored()).extracting(ExtensionSetup::name).containsExactly("audit2", "audit");
        assertThat(stored().getFirst().settings()).isEqualTo(Map.of("token", "hunter2"));
        assertThat(stored().getFirst().jar()).isEqualTo("audit.jar");

        customers.appendAll(IntStream.range(10, 110).mapToObj(List::of).toList());
        dba.engine().replication().process();
        long events = dba.engine().monitor().extensions("copy").getFirst().events();
        assertThat(events).isGreaterThan(100);
        dba.sees(String.valueOf(events));
    }

    @Test
    void aColumnIsMaskedInTheArticlesForm() {
        TestDatabase copy = openReplicatingToSqlite();

        dba.clicks("tree:customers", "Add rule", "columnRules:Column").types("NAME");
        dba.fills("#ruleValue", "4").clicks("Save");
        dba.waitsUntil(
                "it is saved",
                () -> !dba.engine()
                        .setup()
                        .definitions()
                        .articles()
                        .getFirst()
                        .columns()
                        .rules()
                        .isEmpty());
        dba.engine().replication().process();

        assertThat(copy.query("select name from customers where id = 1")).containsExactly("********Café");
    }

    private List<ExtensionSetup> stored() {
        return dba.engine().setup().definitions().subscriptions().getFirst().extensions();
    }
}
