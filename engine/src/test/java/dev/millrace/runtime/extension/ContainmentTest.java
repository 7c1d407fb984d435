package dev.millrace.runtime.extension;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.millrace.api.Engine;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Cues;
import dev.millrace.api.extension.Extension;
import dev.millrace.api.extension.RowEvent;
import dev.millrace.api.extension.TryLaterException;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.Row;
import dev.millrace.testing.ExtensionJars;
import dev.millrace.testing.IdleExtension;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class ContainmentTest extends WithRecorder {
    /** Was built against a later API. */
    public static final class FromTheFuture implements Extension {
        @Override
        public int apiVersion() {
            return API_VERSION + 1;
        }
    }

    @Test
    void oneThatThrowsStopsOnlyItsOwnSubscriptionAndItsTextStaysOutOfTheLog() throws IOException {
        Path healthy = rig.subscribeFolder("healthy");
        load();
        var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("dev.millrace");
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        logger.setLevel(ch.qos.logback.classic.Level.WARN);
        insert(2);

        try {
            for (Cues.Cue fault : List.<Cues.Cue>of(
                    (_, _) -> {
                        throw new StackOverflowError("row-secret");
                    },
                    (_, _) -> {
                        throw Code.KEY_EXISTS.exception("row-secret", "");
                    })) {
                cues.on("insert", fault);
                Problem problem = rig.process(COPY).problem();
                assertThat(problem.code()).isEqualTo(Code.EXTENSION_FAILED);
                assertThat(problem.toString()).doesNotContain("row-secret");
            }
        } finally {
            logger.detachAppender(log);
            logger.setLevel(null);
        }

        assertThat(log.list.toString()).contains("StackOverflowError").doesNotContain("row-secret");
        assertThat(stateFile("extension-error.txt")).content().contains("row-secret");
        assertThat(stateFile("recovery_.*")).content().doesNotContain("row-secret");
        assertThat(TestTables.open(healthy.resolve("items.dbf")).rows()).hasSize(2);
        cues.forget();
        rig.settle();
        assertThat(ids()).containsExactly("1", "2");
    }

    @Test
    void oneThatHangsIsLeftBehindAndCanWriteNothingWhenItWakes() throws InterruptedException {
        Cues its = new Cues();
        Path folder = rig.subscribeFolder("branch");
        addRecorder("branch", "recorder", its);
        load();
        Semaphore wake = new Semaphore(0);
        AtomicReference<Thread> stuck = new AtomicReference<>();
        its.on("insert 3", (context, event) -> {
            Row row = ((RowEvent) event).after().row();
            context.target().find(row.schema(), 2);
            stuck.set(Thread.currentThread());
            wake.acquireUninterruptibly();
            context.target().put(Row.of(row.schema(), List.of(99, "ghost")));
            return Answer.PROCEED;
        });
        rig.sql("EXECUTE PROCEDURE sp_ModifyExtensionProperty('branch', 'recorder', 'TIME_LIMIT', '1s')");
        insert(2, 3);

        assertThat(rig.process("branch").problem().message()).contains("did not return");
        assertThat(ids()).containsExactly("1", "2", "3");
        assertThat(TestTables.open(folder.resolve("items.dbf")).rows()).hasSize(1);

        its.forget();
        rig.sql("EXECUTE PROCEDURE sp_ModifyExtensionProperty('branch', 'recorder', 'TIME_LIMIT', '30s')");
        rig.settle();
        wake.release();
        stuck.get().join();
        assertThat(TestTables.open(folder.resolve("items.dbf")).rows()).hasSize(3);
        assertThat(rig.repairs().compare("branch").differenceCount()).isZero();
    }

    @Test
    void anAttachedProgramReadsTheCounts() {
        load();

        try (Engine attached = Engine.open(rig.dictionary())) {
            assertThat(attached.isAttached()).isTrue();
            assertThat(attached.setup().definitions())
                    .isEqualTo(rig.engine().setup().definitions());
            assertThat(attached.statements()
                            .execute("SELECT Name, Events FROM system.extensions")
                            .getLast()
                            .rows())
                    .containsExactly(List.of("recorder", 11L));
            assertThat(attached.monitor().extensions(COPY).getFirst().events()).isEqualTo(11);
        }
    }

    @Test
    void anInterruptThatItLeavesClosesNoFileOfOurs() {
        cues.on("insert", (_, _) -> {
            Thread.currentThread().interrupt();
            return Answer.PROCEED;
        });
        load();

        insert(2, 3);
        rig.settle();

        assertThat(ids()).containsExactly("1", "2", "3");
    }

    @Test
    void oneThatAsksToTryLaterWaits() {
        load();
        cues.on("insert", (_, _) -> {
            throw new TryLaterException(new IOException("away"));
        });
        insert(2);

        assertThat(rig.process(COPY).state()).isEqualTo(State.WAITING);
    }

    @Test
    void aJarThatCannotServeIsRefusedBeforeAnyRowIsSent() throws IOException {
        ExtensionJars.pack(home.resolve("source/future.jar"), FromTheFuture.class);
        ExtensionJars.pack(home.resolve("source/empty.jar"));
        ExtensionJars.pack(home.resolve("source/two.jar"), Recorder.class, IdleExtension.class);
        Files.writeString(home.resolve("source/text.jar"), "no zip");

        Map.of(
                        "future.jar", "built for version 2",
                        "empty.jar", "names no extension",
                        "two.jar", "several extensions",
                        "text.jar", "no jar",
                        "absent.jar", "missing")
                .forEach((jar, reason) -> {
                    rig.sql("EXECUTE PROCEDURE sp_ModifyExtensionProperty('copy', 'recorder', 'JAR', '%s')"
                            .formatted(jar));
                    Problem problem = rig.process(COPY).problem();
                    assertThat(problem.code()).isEqualTo(Code.EXTENSION_REFUSED);
                    assertThat(problem.message()).contains(reason);
                });

        assertThat(home.resolve("copy.db")).doesNotExist();
    }

    @Test
    void itsStateAgreesWithTheRowsAfterAFailureAndAfterARestoreOfTheTarget() throws IOException {
        cues.on("insert", (context, _) -> {
            int count = Integer.parseInt(context.state().get("rows").orElse("0"));
            context.state().put("rows", String.valueOf(count + 1));
            return Answer.PROCEED;
        });
        AtomicReference<String> counted = new AtomicReference<>();
        cues.on("connected TARGET", (context, _) -> {
            counted.set(context.state().get("rows").orElse("0"));
            return Answer.PROCEED;
        });
        load();
        rig.restart();
        Path backup = Files.copy(home.resolve("copy.db"), home.resolve("backup.db"));
        database.execute("insert into items values (4, 'theirs')");

        insert(2, 3, 4, 5);
        rig.process(COPY);
        rig.restart();
        rig.process(COPY);
        assertThat(counted).hasValue("3");

        rig.restart();
        Files.move(backup, home.resolve("copy.db"), java.nio.file.StandardCopyOption.REPLACE_EXISTING);
        rig.settle();
        assertThat(counted).hasValue("1");
        rig.settle();
        assertThat(counted).hasValue("5");
        assertThat(ids()).hasSize(5);
    }
}
