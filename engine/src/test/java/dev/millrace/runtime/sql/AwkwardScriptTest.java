package dev.millrace.runtime.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AwkwardScriptTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "it's \"so\"",
                "'); DROP TABLE t; --",
                "/* [x]",
                "../=cmd",
                "back\\",
                "İ Ζωή 顧客 😀",
                "a\r\nGO\n-- b\rc"
            })
    void anExportedSetUpComesBackWhateverItsNamesAndComments(String text, @TempDir Path home) {
        String name = text.replaceAll("\\R", " ");
        try (Rig rig = new Rig(home)) {
            rig.table("t", "ID N5, NAME C20");
            rig.engine()
                    .setup()
                    .apply(List.of(
                            new Edit.CreatePublication(new Publication(name, text, true)),
                            new Edit.CreateArticle(Article.of(name, "t", List.of("ID"))),
                            new Edit.CreateSubscription(Subscription.of(name, name, "sqlite:" + text + ".db"))));

            try (Engine other = Millrace.load()
                    .create(
                            rig.dictionary().resolveSibling("other.add"),
                            rig.dictionary().getParent())) {
                assertThat(other.statements().execute(rig.engine().statements().export()))
                        .allSatisfy(result -> assertThat(result.problem()).isNull());

                assertThat(other.setup().definitions())
                        .isEqualTo(rig.engine().setup().definitions());
            }
        }
    }
}
