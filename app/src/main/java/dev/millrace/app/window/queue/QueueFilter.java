package dev.millrace.app.window.queue;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.QueueReader;
import dev.millrace.change.Code;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

/** What has been typed into the viewer's search fields. */
final class QueueFilter {
    static final List<String> TYPES = List.of(
            "", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "ALTER", "SCHEMA", "TX_BEGIN", "TX_COMMIT", "TX_ABORT");
    private static final QueueReader.Search EVERYTHING = new QueueReader.Search("", "", "", false, null, null, false);

    final StringProperty table = new SimpleStringProperty("");
    final StringProperty type = new SimpleStringProperty("");
    final StringProperty key = new SimpleStringProperty("");
    final StringProperty since = new SimpleStringProperty("");
    final StringProperty until = new SimpleStringProperty("");
    final BooleanProperty damagedOnly = new SimpleBooleanProperty();

    void onChange(Runnable listener) {
        Stream.<ObservableValue<?>>of(table, type, key, since, until, damagedOnly)
                .forEach(field -> field.subscribe((_, _) -> listener.run()));
    }

    void clear() {
        Stream.of(table, type, key, since, until).forEach(field -> field.set(""));
        damagedOnly.set(false);
    }

    /** Empty if every record would match. */
    Optional<QueueReader.Search> search() {
        return Optional.of(new QueueReader.Search(
                        table.get().strip(),
                        type.get(),
                        key.get().strip(),
                        false,
                        time(since.get().strip()),
                        time(until.get().strip()),
                        damagedOnly.get()))
                .filter(search -> !search.equals(EVERYTHING));
    }

    private static @Nullable Instant time(String typed) {
        if (typed.isEmpty()) {
            return null;
        }
        ZoneId zone = ZoneId.systemDefault();
        DateTimeFormatter clock = DateTimeFormatter.ofPattern("H:mm[:ss[.SSS]]");
        try {
            String[] parts = typed.split("[ T]+", 2);
            LocalDateTime local = parts.length == 2
                    ? LocalDate.parse(parts[0]).atTime(LocalTime.parse(parts[1], clock))
                    : typed.contains(":")
                            ? LocalDate.now(zone).atTime(LocalTime.parse(typed, clock))
                            : LocalDate.parse(typed).atStartOfDay();
            return local.atZone(zone).toInstant();
        } catch (DateTimeParseException e) {
            throw Code.INVALID_ARGUMENT.exception(text("queue.badTime"), text("queue.badTime.remedy"));
        }
    }
}
