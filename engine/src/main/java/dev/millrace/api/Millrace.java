package dev.millrace.api;

import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.ObjLongConsumer;

/** The way in: opens dictionaries, and does what needs none open. Every failure is a {@link ProblemException}. */
public interface Millrace {
    static Millrace load() {
        return ServiceLoader.load(Millrace.class).findFirst().orElseThrow();
    }

    /** Opens a dictionary and owns it until the engine is closed, or attaches to the process that does. It starts nothing. */
    Engine open(Path dictionary);

    /** Makes a dictionary that lists every table of a folder or a database, and opens it. */
    Engine create(Path dictionary, String source);

    default Engine create(Path dictionary, Path folder) {
        return create(dictionary, folder.toString());
    }

    /** Sets up a copy of a folder or a database, or brings the set-up of an earlier call up to date, and opens its dictionary. */
    Mirror mirror(MirrorPlan plan);

    /** Where the dictionary of a mirror lives unless the plan says: in the user's data folder. */
    Path defaultDictionary(String source, String target);

    default Path defaultDictionary(Path source, String target) {
        return defaultDictionary(source.toString(), target);
    }

    /** Lists and drops this user's dictionaries. */
    Dictionaries dictionaries();

    /** Keeps dictionaries running with no window open. {@code command} starts the {@code millrace} command. */
    Service service(List<String> command);

    /** The folder for this user's dictionaries, logs and preferences. */
    Path dataFolder();

    /** A dictionary's status, whether or not some process owns it. */
    Status status(Path dictionary);

    /** The queues of a dictionary, whether or not some process owns it, or the one queue in a {@code .replq} file. */
    List<QueueReader> openQueues(Path dictionaryOrQueue);

    /** Opens a table file for reading. An empty encoding means the one that its header states. */
    TableReader openTable(Path file, String encoding);

    /** The same for a file that {@link #survey} has found, which may lie on a share and need the source's login. */
    TableReader openTable(String source, Path file, String encoding);

    /** Makes an empty table file, and its memo file if it needs one. */
    void createTable(Path file, TableSchema schema);

    /** The tables of a folder or a database, each with the key that we propose. Throws if its server cannot be a source. */
    List<TableSurvey> survey(String source);

    default List<TableSurvey> survey(Path folder) {
        return survey(folder.toString());
    }

    /** The kinds of target, in the order in which to offer them. Does no I/O. */
    List<AddressKind> targetKinds();

    /** The same for sources. */
    List<AddressKind> sourceKinds();

    /** The kind that a target's address begins like. Does no I/O. */
    AddressKind targetKindOf(String address);

    /** The same for a source's. */
    AddressKind sourceKindOf(String address);

    /** Reads all that a plan would copy and reports what would not arrive exactly. An empty target stands for any database. */
    default CheckReport check(MirrorPlan plan) {
        return check(plan, (_, _) -> {});
    }

    /**
     * The same, telling {@code progress} after each row its table and how many rows have been read in all. It ends the
     * check by throwing {@link java.util.concurrent.CancellationException}.
     */
    CheckReport check(MirrorPlan plan, ObjLongConsumer<String> progress);

    /** Connects and disconnects, or throws. A relative path starts at {@code base}. */
    void testConnection(Path base, String target, String user, String password);

    /**
     * Serves a folder or a database to senders that have its token, which is the same at each start.
     *
     * @param password the database's, or empty
     * @param renew whether to make a new key and token, which ends every pairing
     */
    Receiver receive(String target, String password, InetSocketAddress listen, boolean renew);

    /** Runs statements with no dictionary open, as which only a connection test succeeds. */
    List<StatementResult> execute(String script);
}
