package dev.millrace.connector.folder.target;

import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Encoding;
import dev.millrace.change.TableSchema;
import dev.millrace.types.FileFieldNotes;
import dev.millrace.xbase.index.survey.TagsTrait;
import dev.millrace.xbase.table.TableDialect;
import dev.millrace.xbase.table.files.CodePageMarks;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a table that we make looks like, given its rows' schema and its code page. */
final class NewTables {
    private static final int MAX_TEXT_BYTES = 254;

    private NewTables() {}

    /**
     * @param charset empty to keep the source's. Text in no known code page cannot be converted, so that keeps its bytes
     * @param file the name of the table's file, without folder and extension
     */
    static TableSchema of(TableSchema source, String charset, String file) {
        TableSchema table = charset.isEmpty()
                        || source.charset().isEmpty()
                        || CodePages.canonical(source.charset()).equals(CodePages.canonical(charset))
                ? source
                : converted(source, charset);
        Optional<FileFieldNotes> notes = FileFieldNotes.of(source);
        return notes.isEmpty() ? table : fromPostgres(table, notes.get(), file);
    }

    private static TableSchema converted(TableSchema source, String charset) {
        String mark = Integer.toString(CodePageMarks.mark(charset));
        if (mark.equals(source.traits().get(CodePages.MARK_TRAIT))
                && !source.traits().containsKey(CodePages.CPG_TRAIT)) {
            // Equal marks are taken for equal bytes everywhere else.
            throw Code.TARGET_UNFIT.exception(
                    "Table %s states the code page %s but is read as %s, so a copy in %s could not be told from it."
                            .formatted(source.name(), charset, source.charset(), charset),
                    "Correct the code page in the source's header, or leave out the target's.");
        }
        Map<String, String> traits = new HashMap<>(source.traits());
        traits.put(CodePages.MARK_TRAIT, mark);
        traits.remove(CodePages.CPG_TRAIT);
        // The source's collation orders the bytes of another code page.
        traits.computeIfPresent(
                TagsTrait.NAME, (_, _) -> new TagsTrait("", TagsTrait.of(source).tags()).json());
        return new TableSchema(source.name(), source.columns(), source.key(), charset, traits);
    }

    private static TableSchema fromPostgres(TableSchema table, FileFieldNotes notes, String file) {
        int bytes = bytesPerCharacter(table.charset());
        List<Column> columns = table.columns().stream()
                .map(column -> fieldOf(column, notes, bytes))
                .toList();
        Map<String, String> traits = new HashMap<>(table.traits());
        traits.put(TableDialect.TRAIT, TableDialect.VISUAL_FOXPRO.name());
        traits.put(CodePages.MARK_TRAIT, Integer.toString(CodePageMarks.mark(table.charset())));
        KeyTag.on(table.key().stream().map(columns::get).toList(), file)
                .ifPresent(tag -> traits.put(TagsTrait.NAME, new TagsTrait("", List.of(tag)).json()));
        return new TableSchema(table.name(), columns, table.key(), table.charset(), traits);
    }

    private static Column fieldOf(Column column, FileFieldNotes notes, int bytesPerCharacter) {
        FileFieldNotes.Text text = notes.texts().get(column.name());
        boolean nullable = !notes.required().contains(column.name());
        if (text != null && (long) text.characters() * bytesPerCharacter <= MAX_TEXT_BYTES) {
            return new Column(
                    column.name(),
                    ColumnType.TEXT,
                    text.padded() ? Encoding.PADDED_TEXT : Encoding.EXACT_TEXT,
                    text.characters() * bytesPerCharacter,
                    0,
                    nullable,
                    false,
                    text.padded() ? "C" : "V");
        }
        return new Column(
                column.name(),
                column.type(),
                column.type() == ColumnType.MEMO ? Encoding.EXACT_TEXT : column.encoding(),
                column.length(),
                column.scale(),
                nullable,
                column.autoIncrement(),
                column.nativeType());
    }

    private static int bytesPerCharacter(String charset) {
        String name = CodePages.canonical(charset);
        if (name.equals("UTF-8")) {
            return 4;
        }
        return Charset.isSupported(name)
                ? (int) Math.ceil(Charset.forName(name).newEncoder().maxBytesPerChar())
                : 1;
    }
}
