package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.TableSurvey;
import dev.millrace.app.window.support.Formats;
import dev.millrace.change.Column;
import dev.millrace.change.TableSchema;
import java.util.List;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;

/**
 * A table that the wizard has found: whether to copy it, and by which key.
 *
 * @param overridden whether the chosen code page counts for it although it states one
 */
record TableChoice(
        TableSurvey survey, BooleanProperty copied, ObjectProperty<List<String>> key, BooleanProperty overridden) {
    static TableChoice of(TableSurvey survey) {
        return new TableChoice(
                survey,
                new SimpleBooleanProperty(!unfit(survey)),
                new SimpleObjectProperty<>(survey.key()),
                new SimpleBooleanProperty());
    }

    boolean isFile() {
        return isFile(survey);
    }

    /** Whether no choice here can make it fit to copy. */
    boolean unfit() {
        return unfit(survey);
    }

    private static boolean unfit(TableSurvey survey) {
        return survey.schema() == null || (!isFile(survey) && survey.problem() != null);
    }

    private static boolean isFile(TableSurvey survey) {
        return !survey.file().toString().isEmpty();
    }

    String name() {
        return survey.name();
    }

    String rows() {
        return survey.rowsEstimated() ? text("wizard.about", survey.rows()) : Formats.count(survey.rows());
    }

    List<String> keyCandidates() {
        return survey.schema() == null
                ? List.of()
                : Stream.concat(
                                survey.schema().columnNames().stream(),
                                Stream.of(Column.RECORD_NUMBER.name()).filter(_ -> isFile()))
                        .distinct()
                        .toList();
    }

    void setInKey(String column, boolean inKey) {
        // The record number is a key only on its own.
        String recordNumber = Column.RECORD_NUMBER.name();
        Stream<String> others = key.get().stream()
                .filter(other -> !other.equals(column) && !other.equals(recordNumber) && !column.equals(recordNumber));
        key.set(Stream.concat(others, inKey ? Stream.of(column) : Stream.empty())
                .toList());
    }

    String note() {
        if (unfit()) {
            return String.valueOf(survey.problem());
        } else if (key.get().isEmpty()) {
            return text("wizard.noKey");
        } else if (!key.get().equals(survey.key())) {
            return text("wizard.ownKey");
        }
        return survey.needsEncoding() ? text("wizard.needsEncoding", survey.keyReason()) : survey.keyReason();
    }

    String codePage() {
        TableSchema schema = survey.schema();
        return schema == null ? note() : schema.charset().isEmpty() ? text("wizard.unstated") : schema.charset();
    }

    /** Empty if it states none. */
    String statedCodePage() {
        TableSchema schema = survey.schema();
        return schema == null ? "" : schema.charset();
    }

    boolean unready() {
        return unfit() || key.get().isEmpty();
    }
}
