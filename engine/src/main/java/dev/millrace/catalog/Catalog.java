package dev.millrace.catalog;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Setup;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * An open dictionary's definitions. Its caller owns the state folder; any thread may call it.
 *
 * <p>OpenADS saves without a lock, so each change starts from a fresh reading, and the dictionary is written only if
 * a row of it changes. Such a change goes first into our copy as "next", then into the dictionary, then into our copy
 * for good: after a crash the dictionary shows which of the two counts.
 */
public final class Catalog implements Setup {
    private record Snapshot(CatalogContents contents, Definitions definitions, Map<String, String> passwords) {}

    private final DictionaryFiles files;
    private final Path stateFolder;
    private final CatalogFiles state;
    private final Supplier<Function<TableEntry, TableSchema>> schemas;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private CatalogFiles.Copy copy;
    private List<Optional<Disk.Stamp>> stamps = List.of();
    private volatile Snapshot seen;
    private volatile UnaryOperator<List<Edit>> completion = UnaryOperator.identity();

    private Catalog(
            Disk disk, Path dictionary, Path stateFolder, @Nullable Supplier<Function<TableEntry, TableSchema>> schemas)
            throws IOException {
        this.files = new DictionaryFiles(disk, dictionary);
        this.stateFolder = stateFolder;
        this.state = new CatalogFiles(disk, stateFolder);
        this.schemas = schemas == null ? () -> files::schemaOf : schemas;
        DictionaryFiles.Reading reading = files.read();
        disk.createPrivateFolder(stateFolder);
        this.copy = state.readCopy();
        CatalogContents contents = adopt(reading);
        this.seen = new Snapshot(contents, contents.definitions(), state.readPasswords());
    }

    public static Catalog open(Disk disk, Path dictionary, Path stateFolder) {
        return open(disk, dictionary, stateFolder, null);
    }

    /** {@code schemas} describes the tables that articles are checked against. With null, they are files. */
    public static Catalog open(
            Disk disk, Path dictionary, Path stateFolder, @Nullable Function<TableEntry, TableSchema> schemas) {
        return openWithLookups(disk, dictionary, stateFolder, schemas == null ? null : () -> schemas);
    }

    /** The same with a new lookup for each batch of edits, which may keep what it has learnt. */
    public static Catalog openWithLookups(
            Disk disk,
            Path dictionary,
            Path stateFolder,
            @Nullable Supplier<Function<TableEntry, TableSchema>> schemas) {
        try {
            return new Catalog(disk, dictionary, stateFolder, schemas);
        } catch (IOException e) {
            throw ProblemException.io("open the dictionary", e);
        }
    }

    /** Makes a dictionary that lists these tables, and opens it with its state in {@link StateFolder}. */
    public static Catalog create(Disk disk, Path dictionary, List<TableEntry> tables) {
        requireDictionaryName(dictionary);
        try {
            if (disk.exists(dictionary)) {
                throw Code.DUPLICATE_NAME.exception(
                        "%s exists already.".formatted(dictionary), "Open it, or choose another name.");
            }
            DictionaryFiles files = new DictionaryFiles(disk, dictionary);
            List<Edit> edits = tables.stream().<Edit>map(Edit.AddTable::new).toList();
            CatalogDraft draft = new CatalogDraft(CatalogContents.empty(), files::schemaOf);
            draft.apply(edits);
            disk.createFolder(files.folder());
            files.save(draft.contents().rows());
            Catalog catalog = new Catalog(disk, dictionary, StateFolder.of(dictionary), null);
            // Code pages and long paths have no place in the dictionary.
            catalog.apply(tables.stream()
                    .<Edit>map(table -> new Edit.AlterTable(table.name(), table))
                    .toList());
            return catalog;
        } catch (IOException e) {
            throw ProblemException.io("create the dictionary", e);
        }
    }

    public static void requireDictionaryName(Path dictionary) {
        String name = String.valueOf(dictionary.getFileName());
        if (!name.endsWith(".add") && !name.endsWith(".ADD")) {
            throw Code.INVALID_ARGUMENT.exception(
                    "%s cannot be a dictionary: its name must end in .add.".formatted(dictionary),
                    "Choose a name such as shop.add.");
        }
    }

    /** The definitions as they are now, whoever owns the dictionary. Writes nothing. */
    public static Definitions read(Disk disk, Path dictionary) {
        try {
            List<DictionaryRow> rows =
                    new DictionaryFiles(disk, dictionary).read().rows();
            return new CatalogFiles(disk, StateFolder.of(dictionary))
                    .readCopy()
                    .with(rows)
                    .definitions();
        } catch (IOException e) {
            throw ProblemException.io("read the dictionary", e);
        }
    }

    /** By subscription, what {@link #password} would give, whoever owns the dictionary. Writes nothing. */
    public static Map<String, String> readPasswords(Disk disk, Path dictionary) {
        try {
            CatalogFiles state = new CatalogFiles(disk, StateFolder.of(dictionary));
            CatalogContents contents = state.readCopy()
                    .with(new DictionaryFiles(disk, dictionary).read().rows());
            Map<String, String> byKey = state.readPasswords();
            return contents.live().subscriptions().names().stream()
                    .collect(Collectors.toMap(name -> name, name -> contents.password(name, byKey)));
        } catch (IOException e) {
            throw ProblemException.io("read the dictionary", e);
        }
    }

    /** The file of one of a dictionary's tables, which need not exist. Empty if the dictionary lists no such table. */
    public static Optional<Path> tableFile(Disk disk, Path dictionary, String alias) {
        try {
            DictionaryFiles files = new DictionaryFiles(disk, dictionary);
            Optional<TableEntry> table =
                    DefinitionSet.empty().tables().reading(files.read().rows()).find(alias);
            if (table.filter(found -> found.path().equals(DefinitionCodec.OfTable.LONG_PATH))
                    .isPresent()) {
                table = read(disk, dictionary).table(alias);
            }
            return table.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                            TableFiles.find(disk, files.folder(), table.get().path()));
        } catch (IOException e) {
            throw ProblemException.io("read the dictionary", e);
        }
    }

    public Path stateFolder() {
        return stateFolder;
    }

    @Override
    public Definitions definitions() {
        return seen.definitions();
    }

    @Override
    public void apply(List<Edit> edits) {
        List<Edit> whole = completion.apply(edits);
        change(draft -> draft.apply(whole));
    }

    /** Lets the source fill in what edits leave open, before they are checked or applied. */
    public void completeEditsWith(UnaryOperator<List<Edit>> completing) {
        completion = completing;
    }

    @Override
    public Optional<Problem> check(List<Edit> edits) {
        try {
            new CatalogDraft(seen.contents(), schemas.get()).apply(completion.apply(edits));
            return Optional.empty();
        } catch (ProblemException refused) {
            return Optional.of(refused.problem());
        }
    }

    @Override
    public void setPassword(String subscription, String password) {
        change(draft -> draft.setPassword(subscription, password));
    }

    @Override
    public boolean hasPassword(String subscription) {
        return !password(subscription).isEmpty();
    }

    @Override
    public void restoreVanished() {
        change(CatalogDraft::restoreVanished);
    }

    @Override
    public void forgetVanished() {
        change(CatalogDraft::forgetVanished);
    }

    /** The stored password, else one that another program left in the address, else empty. */
    public String password(String subscription) {
        Snapshot now = seen;
        return now.contents().password(subscription, now.passwords());
    }

    /** A UUID that survives renames, and is new after a drop and a create. */
    public String subscriptionId(String subscription) {
        return stored(subscription).id();
    }

    /** The position in OpenADS's queue that we stored, or first found. A higher one is another applier's. */
    public long ownReplqLsn(String subscription) {
        return stored(subscription).ownReplqLsn();
    }

    /**
     * Stores a position in OpenADS's queue as our own, a lower one too when that queue has started again. If another
     * program has advanced it since {@link #definitions} last showed it, that value stays and shows.
     */
    public void moveReplqLsn(String subscription, long lsn) {
        long shown = stored(subscription).subscription().replqLsn();
        change(draft -> draft.moveReplqLsn(subscription, shown, lsn));
    }

    /** Notices what other programs have saved, and tells whether the definitions changed. Cheap if nobody has. */
    public boolean refresh() {
        return notifying(() -> {
            if (!files.stamps().equals(stamps)) {
                reread();
            }
        });
    }

    /** Runs after each change of the definitions or passwords, on the thread that made or noticed it, with no lock held. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    private StoredSubscription stored(String subscription) {
        return seen.contents().live().subscriptions().require(subscription);
    }

    private void change(Consumer<CatalogDraft> edit) {
        notifying(() -> {
            reread();
            CatalogDraft draft = new CatalogDraft(seen.contents(), schemas.get());
            edit.accept(draft);
            save(seen.contents(), draft.contents(), draft.newPasswords());
        });
    }

    private void save(CatalogContents before, CatalogContents after, Map<String, String> newPasswords)
            throws IOException {
        Map<String, String> passwords = new HashMap<>(seen.passwords());
        passwords.putAll(newPasswords);
        if (!newPasswords.isEmpty()) {
            state.writePasswords(passwords);
            publish(before, passwords);
        }
        DefinitionSet known = after.known();
        List<DictionaryRow> rows = after.rows();
        if (!rows.equals(before.rows())) {
            keep(CatalogFiles.copy(before, known));
            files.save(rows);
        }
        keep(CatalogFiles.copy(after, null));
        Set<String> inUse = known.subscriptions().values().stream()
                .map(StoredSubscription::passwordKey)
                .collect(Collectors.toSet());
        if (passwords.keySet().retainAll(inUse)) {
            state.writePasswords(passwords);
        }
        publish(after, passwords);
    }

    private void reread() throws IOException {
        publish(adopt(files.read()), seen.passwords());
    }

    private CatalogContents adopt(DictionaryFiles.Reading reading) throws IOException {
        CatalogContents contents = copy.with(reading.rows());
        CatalogFiles.Copy next = CatalogFiles.copy(contents, null);
        if (!next.equals(copy)) {
            // Whoever saved the dictionary may have died before syncing it, and our copy must not outlive what it says.
            files.syncNames();
        }
        keep(next);
        stamps = reading.stamps();
        return contents;
    }

    private void keep(CatalogFiles.Copy next) throws IOException {
        if (!next.equals(copy)) {
            state.writeCopy(next);
            copy = next;
        }
    }

    private void publish(CatalogContents contents, Map<String, String> passwords) {
        Definitions definitions = contents.definitions();
        seen = new Snapshot(
                contents,
                definitions.equals(seen.definitions()) ? seen.definitions() : definitions,
                Map.copyOf(passwords));
    }

    private boolean notifying(IORunnable work) {
        Snapshot before = seen;
        try {
            synchronized (this) {
                work.run();
            }
            return differs(before);
        } catch (IOException e) {
            throw ProblemException.io("read or save the dictionary", e);
        } finally {
            if (differs(before)) {
                listeners.forEach(Runnable::run);
            }
        }
    }

    private boolean differs(Snapshot before) {
        Snapshot now = seen;
        return !now.definitions().equals(before.definitions())
                || !now.contents()
                        .live()
                        .subscriptions()
                        .entries()
                        .equals(before.contents().live().subscriptions().entries());
    }
}
