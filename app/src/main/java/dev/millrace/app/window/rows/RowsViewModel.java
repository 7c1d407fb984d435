package dev.millrace.app.window.rows;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.QueueReader;
import dev.millrace.api.TableBrowser;
import dev.millrace.api.TableReader;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.RowSource;
import dev.millrace.app.window.support.RowWindow;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.IntegerProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleIntegerProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

final class RowsViewModel {
    final ObjectProperty<@Nullable TableSchema> schema = new SimpleObjectProperty<>();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final IntegerProperty pendingCount = new SimpleIntegerProperty();
    /** Goes up with each edit. */
    final IntegerProperty revision = new SimpleIntegerProperty();

    /** The tables of a server are its own to write. */
    final BooleanProperty readOnly = new SimpleBooleanProperty();

    final BooleanProperty committing = new SimpleBooleanProperty();
    final ObjectProperty<TableBrowser.Search> search = new SimpleObjectProperty<>(TableBrowser.Search.ALL);
    /** Null while the whole table shows, live. */
    final ObjectProperty<TableBrowser.@Nullable Found> found = new SimpleObjectProperty<>();

    final RowWindow<Line> lines = new RowWindow<>(this::unreadable);
    private final PendingEdits pending = new PendingEdits();
    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private final String table;
    private final Latest opens = Latest.answerOnly();
    private @Nullable Problem failing;

    RowsViewModel(Workspace workspace, OpenDictionary dictionary, String table, Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        this.table = table;
        readOnly.bind(whenPresent(schema)
                .map(known -> known.columns().stream()
                        .anyMatch(column -> column.nativeType().startsWith(Column.POSTGRESQL_TYPE)))
                .orElse(true));
        search.subscribe((_, _) -> open());
        life.unsaved().bind(pendingCount.greaterThan(0));
        life.watch(
                dictionary
                        .definitions()
                        .map(all -> List.of(
                                all.table(table),
                                all.articles().stream()
                                        .filter(article -> article.table().equalsIgnoreCase(table))
                                        .toList())),
                _ -> open());
        life.watch(workspace.ticks().map(ticks -> ticks.longValue() / 2), _ -> {
            if (failing == null) {
                lines.refresh();
            } else if (failing.code().effect() == Code.Effect.PASSES) {
                open();
            }
        });
        // Another program may restructure the table while it shows.
        lines.rows()
                .subscribe(() -> lines.rows().stream()
                        .flatMap(line -> Stream.ofNullable(line.stored()))
                        .findFirst()
                        .filter(_ -> found.get() == null)
                        .ifPresent(entry -> adopt(entry.row().schema())));
    }

    ObservableValue<Boolean> isReading() {
        return opens.busy();
    }

    void find(String text) {
        search.set(new TableBrowser.Search(
                text.strip(), search.get().orderBy(), search.get().descending()));
    }

    /** An empty name is the table's own order. */
    void sort(String column, boolean descending) {
        search.set(new TableBrowser.Search(search.get().text(), column, descending));
    }

    /** Numbers and truth values keep their type for an export. */
    @Nullable
    Object value(Line line, Column column) {
        Map<String, @Nullable Object> typed = pending.of(line).values();
        int position = line.stored() == null ? -1 : line.stored().row().schema().positionOf(column.name());
        if (typed.containsKey(column.name()) || line.stored() == null || position < 0) {
            return typed.get(column.name());
        }
        try {
            return line.stored().row().value(position);
        } catch (ProblemException dirty) {
            return Values.display(line.stored().row(), position);
        }
    }

    boolean isDeleted(Line line) {
        return pending.of(line).deleted();
    }

    Tone tone(Line line, String column) {
        PendingEdits.Pending edits = pending.of(line);
        return edits.deleted()
                ? Tone.DANGER
                : line.stored() == null ? Tone.SUCCESS : edits.values().containsKey(column) ? Tone.ACCENT : Tone.PLAIN;
    }

    void edit(Line line, Column column, String typed) {
        try {
            if (typed.contains("\\x") && line.stored() != null) {
                // Bytes that are no text show as escapes, which must not be written back as if they were.
                Object _ = line.stored().row().value(column.name());
            }
            boolean isText = column.type() == ColumnType.TEXT || column.type() == ColumnType.MEMO;
            pending.set(line, column.name(), typed.isEmpty() && !isText ? null : Values.parse(column, typed));
            edited();
        } catch (ProblemException refused) {
            problem.set(Advice.of(refused.problem()));
        }
    }

    void add() {
        pending.add();
        edited();
        lines.jumpTo(lines.extent().getValue().end());
    }

    void toggleDeleted(List<Line> chosen) {
        chosen.forEach(pending::toggleDeleted);
        edited();
    }

    void jumpTo(String typed) {
        String digits = typed.replaceAll("\\D", "");
        if (digits.matches("\\d{1,18}")) {
            lines.jumpTo(Math.max(
                    1,
                    Math.min(Long.parseLong(digits), lines.extent().getValue().end() - 1)));
        }
    }

    void commit() {
        int count = pending.size();
        Runnable work = pending.committing(dictionary.engine().tables(), table);
        committing.set(true);
        dictionary.ask(
                text("job.committing"),
                _ -> Background.doing(work).call(),
                _ -> {
                    committing.set(false);
                    rollBack();
                    workspace.feedback().tell(Tone.SUCCESS, text("notice.committed", count, table));
                },
                failure -> {
                    committing.set(false);
                    problem.set(Advice.of(
                            failure,
                            Action.of("action.tryAgain", this::commit),
                            Action.of("rows.rollBack", this::rollBack)));
                });
    }

    void rollBack() {
        pending.clear();
        edited();
        if (found.get() == null) {
            lines.refresh();
        } else {
            open();
        }
    }

    private void edited() {
        problem.set(null);
        pendingCount.set(pending.size());
        revision.set(revision.get() + 1);
    }

    private void open() {
        if (search.get().equals(TableBrowser.Search.ALL)) {
            openAll();
        } else {
            openFound(search.get());
        }
    }

    private void openFound(TableBrowser.Search wanted) {
        opens.run(
                () -> dictionary.engine().browser().search(table, wanted),
                result -> {
                    failing = null;
                    problem.set(null);
                    found.set(result);
                    lines.show(RowSource.of(result.first().stream()
                            .map(entry -> new Line(entry.number(), entry))
                            .toList()));
                },
                this::unreadable);
    }

    private void openAll() {
        opens.run(
                () -> {
                    TableReader reader = dictionary.engine().tables().reader(table);
                    return Map.entry(reader, reader.schema());
                },
                opened -> {
                    TableReader reader = opened.getKey();
                    failing = null;
                    problem.set(null);
                    adopt(opened.getValue());
                    if (found.get() != null) {
                        found.set(null);
                        lines.show(RowSource.of(List.of()));
                    }
                    lines.update(new RowSource<>(
                            () -> new QueueReader.Extent(1, reader.recordCount() + pending.added() + 1),
                            (from, count) -> read(reader, from, count)));
                },
                this::unreadable);
    }

    private void adopt(TableSchema read) {
        if (!read.equals(schema.get())) {
            schema.set(read);
        }
    }

    private List<Line> read(TableReader reader, long from, int count) {
        long stored = reader.recordCount();
        Stream<Line> inFile = from > stored
                ? Stream.empty()
                : reader.read(from, (int) Math.min(count, stored - from + 1)).stream()
                        .map(entry -> new Line(entry.number(), entry));
        return Stream.concat(
                        inFile,
                        LongStream.range(
                                        Math.max(from, stored + 1),
                                        Math.min(from + count, stored + pending.added() + 1))
                                .mapToObj(position -> new Line(stored - position, null)))
                .toList();
    }

    private void unreadable(Problem failure) {
        if (!failure.equals(failing)) {
            failing = failure;
            problem.set(Advice.of(failure, Action.of("action.tryAgain", this::open)));
        }
    }
}
