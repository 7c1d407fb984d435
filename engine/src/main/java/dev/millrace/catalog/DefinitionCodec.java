package dev.millrace.catalog;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Direction;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one kind of definition is encoded in a dictionary row. */
sealed interface DefinitionCodec<T> {
    String type();

    /** The name under which it is unique. */
    String nameOf(T value);

    /** What the row says, and for all that a row cannot say, what we knew. */
    T read(DictionaryRow row, @Nullable T known);

    /** A row with the keys that OpenADS always writes, in its order. */
    DictionaryRow blank();

    /** The row with only those parts changed that say something else. */
    DictionaryRow write(T value, DictionaryRow row);

    // To OpenADS only 0 is off: even false is on.
    private static boolean enabled(FlatJson json) {
        return !json.text("enabled").equals("0");
    }

    private static FlatJson enable(FlatJson json, boolean enabled) {
        return enabled == enabled(json) ? json : json.setNumber("enabled", enabled ? "1" : "0");
    }

    final class OfTable implements DefinitionCodec<TableEntry> {
        /** Stands for a path that only our copy has room for. Cut short, it might lead OpenADS to another file. */
        static final String LONG_PATH = "<path too long: see catalog.json>";

        private static final String BLANK = Stream.of(
                        "pk default_idx comment user_defined validation_expr validation_msg auto_create memo_block_size caching encryption permission_level txn_free"
                                .split(" "))
                .collect(Collectors.joining("\":\"\",\"", "{\"", "\":\"\"}"));

        @Override
        public String type() {
            return "Table";
        }

        @Override
        public String nameOf(TableEntry table) {
            return table.name();
        }

        @Override
        public TableEntry read(DictionaryRow row, @Nullable TableEntry known) {
            String path = known != null && row.key().equals(LONG_PATH) ? known.path() : row.key();
            return new TableEntry(row.name(), path, known == null ? "" : known.encoding());
        }

        @Override
        public DictionaryRow blank() {
            return new DictionaryRow(type(), "", "", BLANK);
        }

        @Override
        public DictionaryRow write(TableEntry table, DictionaryRow row) {
            boolean fits = table.path().equals(row.key())
                    || DictionaryRow.raw(table.path()).length() <= DictionaryFormat.MAX_KEY_BYTES;
            return row.withName(table.name()).withKey(fits ? table.path() : LONG_PATH);
        }
    }

    final class OfPublication implements DefinitionCodec<Publication> {
        @Override
        public String type() {
            return "Publication";
        }

        @Override
        public String nameOf(Publication publication) {
            return publication.name();
        }

        @Override
        public Publication read(DictionaryRow row, @Nullable Publication known) {
            return new Publication(
                    row.name(),
                    row.json().text("comment"),
                    known == null || known.enabled(),
                    known != null && known.keepsHistory());
        }

        @Override
        public DictionaryRow blank() {
            return new DictionaryRow(type(), "", "", "{\"comment\":\"\"}");
        }

        @Override
        public DictionaryRow write(Publication publication, DictionaryRow row) {
            return row.withName(publication.name()).withJson(row.json().set("comment", publication.comment()));
        }
    }

    final class OfArticle implements DefinitionCodec<Article> {
        static final String SEPARATOR = "::";

        @Override
        public String type() {
            return "Article";
        }

        @Override
        public String nameOf(Article article) {
            return article.publication() + SEPARATOR + article.name();
        }

        @Override
        public Article read(DictionaryRow row, @Nullable Article known) {
            FlatJson json = row.json();
            String[] parts = row.name().split(SEPARATOR, 2);
            return new Article(
                    json.text("pub").isEmpty() && parts.length == 2 ? parts[0] : json.text("pub"),
                    parts[parts.length - 1],
                    json.text("table"),
                    known == null ? "" : known.targetTable(),
                    Stream.of(json.text("idcols").split(","))
                            .map(String::strip)
                            .filter(name -> !name.isEmpty())
                            .toList(),
                    json.text("filter"),
                    enabled(json),
                    known == null ? Article.Columns.ALL : known.columns(),
                    known == null ? Article.Merging.NONE : known.merging(),
                    known == null ? ConflictRule.DEFAULT : known.conflicts(),
                    known == null ? Direction.BOTH : known.direction(),
                    Map.of(),
                    false);
        }

        @Override
        public DictionaryRow blank() {
            return new DictionaryRow(
                    type(), "", "", "{\"pub\":\"\",\"table\":\"\",\"filter\":\"\",\"enabled\":1,\"idcols\":\"\"}");
        }

        @Override
        public DictionaryRow write(Article article, DictionaryRow row) {
            if (read(row, article).equals(article)) {
                return row;
            }
            FlatJson json = row.json()
                    .set("pub", article.publication())
                    .set("table", article.table())
                    .set("filter", article.filter());
            return row.withName(nameOf(article))
                    .withJson(enable(json, article.enabled()).set("idcols", String.join(",", article.identity())));
        }
    }

    final class OfSubscription implements DefinitionCodec<StoredSubscription> {
        /** The address as it stands, where another program may have left a password. */
        static TargetAddress address(DictionaryRow row) {
            return TargetAddress.parse(row.json().text("uri"));
        }

        @Override
        public String type() {
            return "Subscription";
        }

        @Override
        public String nameOf(StoredSubscription stored) {
            return stored.subscription().name();
        }

        @Override
        public StoredSubscription read(DictionaryRow row, @Nullable StoredSubscription known) {
            FlatJson json = row.json();
            Subscription ours = known == null ? Subscription.of("", "", "") : known.subscription();
            Subscription merged = ours.toBuilder()
                    .name(row.name())
                    .publication(json.text("pub"))
                    .target(address(row).address())
                    .enabled(enabled(json))
                    .replqLsn(lsn(row, json))
                    .conflictMode(conflictMode(json))
                    .build();
            return known == null ? StoredSubscription.of(merged) : known.with(merged);
        }

        @Override
        public DictionaryRow blank() {
            return new DictionaryRow(
                    type(),
                    "",
                    "",
                    "{\"pub\":\"\",\"uri\":\"\",\"lsn\":0,\"enabled\":1,\"conflict\":0,\"on_conflict\":\"\"}");
        }

        @Override
        public DictionaryRow write(StoredSubscription stored, DictionaryRow row) {
            Subscription subscription = stored.subscription();
            FlatJson json = row.json().set("pub", subscription.publication());
            if (!address(row).address().equals(subscription.target())) {
                json.set("uri", subscription.target());
            }
            if (lsn(row, json) != subscription.replqLsn()) {
                json.setNumber("lsn", Long.toUnsignedString(subscription.replqLsn()));
            }
            if (conflictMode(json) != subscription.conflictMode()) {
                json.setNumber("conflict", Integer.toString(subscription.conflictMode()));
            }
            return row.withName(subscription.name()).withJson(enable(json, subscription.enabled()));
        }

        private static int conflictMode(FlatJson json) {
            return json.text("conflict").matches("[12]") ? Integer.parseInt(json.text("conflict")) : 0;
        }

        private static long lsn(DictionaryRow row, FlatJson json) {
            try {
                return json.text("lsn").isEmpty() ? 0 : Long.parseUnsignedLong(json.text("lsn"));
            } catch (NumberFormatException notANumber) {
                throw DictionaryFormat.damaged("the lsn of subscription %s is not a number".formatted(row.name()));
            }
        }
    }
}
