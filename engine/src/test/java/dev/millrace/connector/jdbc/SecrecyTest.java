package dev.millrace.connector.jdbc;

import static dev.millrace.connector.jdbc.Copy.insert;
import static dev.millrace.connector.jdbc.Copy.refusal;
import static dev.millrace.connector.jdbc.Copy.row;
import static dev.millrace.connector.jdbc.Copy.table;
import static dev.millrace.connector.jdbc.Copy.update;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.TableSchema;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class SecrecyTest extends OnEachDatabase {
    private static final String MARKER = "S3CRET";

    @Test
    void noErrorAndNoLogLineQuotesARow() {
        TableSchema table = table("T", "ID N5, U C40, C C40, F C40, G C40");
        database.execute(
                "CREATE TABLE parent (f varchar(40) PRIMARY KEY)",
                "INSERT INTO parent VALUES ('')",
                "CREATE TABLE t (id int PRIMARY KEY, u varchar(40), c varchar(40), f varchar(40), g varchar(40),"
                        + " CONSTRAINT one_u UNIQUE (u), CONSTRAINT short_c CHECK (length(c) < 3),"
                        + " CONSTRAINT has_parent FOREIGN KEY (f) REFERENCES parent (f))",
                pick(
                        "CREATE FUNCTION no() RETURNS trigger AS $$BEGIN RAISE '%', NEW.g; END$$ LANGUAGE plpgsql;"
                                + " CREATE TRIGGER no BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION no()",
                        "CREATE TRIGGER no BEFORE UPDATE ON t FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = NEW.g",
                        "CREATE TRIGGER no BEFORE UPDATE ON t BEGIN SELECT RAISE(ABORT, NEW.g); END"));
        String sly = "' for key '" + MARKER + "'";
        ch.qos.logback.classic.Logger root =
                (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        root.addAppender(log);
        List<Problem> problems;
        try {
            copy.apply(insert(table, 1, sly, "", "", ""));
            problems = List.of(
                    copy.refused(insert(table, 2, sly, "", "", "")),
                    copy.refused(insert(table, 2, "", MARKER, "", "")),
                    copy.refused(insert(table, 2, "", "", MARKER, "")),
                    copy.refused(update(table, 1, "", "", "", MARKER)),
                    refusal(() -> copy.load(table, row(table, 2, sly, "", "", ""))));
        } finally {
            root.detachAppender(log);
        }

        assertThat(problems).allMatch(problem -> problem.code() == Code.TARGET_REFUSED);
        assertThat(problems.toString() + log.list).doesNotContain(MARKER);
        assertThat(problems.get(0).message()).contains(pick("one_u", "one_u", "t.u"));
        assertThat(problems.get(1).message()).contains(pick("short_c", "short_c", "CHECK"));
        assertThat(problems.get(2).message()).contains(pick("has_parent", "has_parent", "foreign key"));
    }
}
