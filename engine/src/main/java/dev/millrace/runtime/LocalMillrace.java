package dev.millrace.runtime;

import dev.millrace.api.AddressKind;
import dev.millrace.api.CheckReport;
import dev.millrace.api.Definitions;
import dev.millrace.api.Dictionaries;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.QueueReader;
import dev.millrace.api.Receiver;
import dev.millrace.api.Service;
import dev.millrace.api.StatementResult;
import dev.millrace.api.Status;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSurvey;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.disk.RealPaths;
import dev.millrace.queue.viewer.QueueReaders;
import dev.millrace.runtime.mirror.Mirrors;
import dev.millrace.runtime.monitor.StatusFile;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.service.LocalService;
import dev.millrace.runtime.sql.SqlStatements;
import dev.millrace.spi.TargetSpec;
import dev.millrace.xbase.table.FileTableReader;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ObjLongConsumer;

/** The product on this machine's disks. {@link Millrace#load} finds it. */
public final class LocalMillrace implements Millrace {
    static final String QUEUE_FOLDER = "queue";

    private final Disk disk = new LocalDisk();
    private final InstantSource clock = InstantSource.system();

    @Override
    public Engine open(Path dictionary) {
        Path file = locate(dictionary);
        return LocalEngine.attach(file).orElseGet(() -> LocalEngine.open(this, disk, clock, file));
    }

    @Override
    public Engine create(Path dictionary, String source) {
        return mirrors().create(dictionary, source);
    }

    @Override
    public Mirror mirror(MirrorPlan plan) {
        Mirror mirror = mirrors().setUp(plan);
        // Whoever asks for a mirror again after deleting the copy wants a new one.
        if (!plan.historyOnly() && mirror.engine() instanceof LocalEngine local) {
            try {
                local.forgetTarget(mirror.subscription());
            } catch (RuntimeException e) {
                local.close();
                throw e;
            }
        }
        return mirror;
    }

    @Override
    public Path defaultDictionary(String source, String target) {
        return mirrors().defaultDictionary(source, target);
    }

    @Override
    public List<AddressKind> targetKinds() {
        return Connectors.targetKinds();
    }

    @Override
    public List<AddressKind> sourceKinds() {
        return Connectors.sourceKinds();
    }

    @Override
    public AddressKind targetKindOf(String address) {
        return Connectors.targetKindOf(address);
    }

    @Override
    public AddressKind sourceKindOf(String address) {
        return Connectors.sourceKindOf(address);
    }

    @Override
    public Dictionaries dictionaries() {
        return new LocalDictionaries(this, disk);
    }

    @Override
    public Service service(List<String> command) {
        return LocalService.ofThisSystem(this, disk, command);
    }

    @Override
    public Path dataFolder() {
        String chosen = System.getProperty("millrace.home", "");
        if (!chosen.isEmpty()) {
            return Path.of(chosen).toAbsolutePath();
        }
        Path home = variable("HOME").orElse(Path.of(System.getProperty("user.home")));
        String system = System.getProperty("os.name", "");
        Path usual =
                system.startsWith("Mac") ? home.resolve("Library/Application Support") : home.resolve(".local/share");
        return variable(system.startsWith("Windows") ? "LOCALAPPDATA" : "XDG_DATA_HOME")
                .orElse(usual)
                .resolve("millrace");
    }

    @Override
    public Status status(Path dictionary) {
        Path file = locate(dictionary);
        try (Engine owner = ownerOfClosedState(file).orElse(null)) {
            if (owner != null) {
                return owner.replication().status();
            }
        }
        Definitions definitions = Catalog.read(disk, file);
        StatusFile status = new StatusFile(disk, file, StateFolder.of(file));
        // An owner that cannot write its status can still say why.
        try (Engine owner =
                status.isOverdue(clock.instant()) ? LocalEngine.attach(file).orElse(null) : null) {
            return owner != null
                    ? owner.replication().status()
                    : status.read(definitions, clock.instant(), status.isOwned());
        }
    }

    @Override
    public List<QueueReader> openQueues(Path dictionaryOrQueue) {
        Path file = locate(dictionaryOrQueue);
        try {
            if (!file.toString().toLowerCase(Locale.ROOT).endsWith(".add")) {
                if (disk.stat(file).map(Disk.Stamp::folder).orElse(true)) {
                    throw Code.NOT_FOUND.exception(
                            "%s is no file.".formatted(file), "Give a dictionary (.add) or a queue (.replq).");
                }
                return List.of(replq(file, TableFiles.companion(disk, file, "add")));
            }
            Optional<Engine> owner = ownerOfClosedState(file);
            if (owner.isPresent()) {
                // The readers need the connection, which ends with this process.
                return owner.get().openQueues();
            }
            Catalog.read(disk, file);
            QueueReader own = QueueReaders.own(disk, StateFolder.of(file).resolve(QUEUE_FOLDER));
            Path replq = TableFiles.companion(disk, file, "replq");
            return disk.exists(replq) ? List.of(own, replq(replq, file)) : List.of(own);
        } catch (IOException e) {
            throw ProblemException.io("open the queue of " + file, e);
        }
    }

    @Override
    public TableReader openTable(Path file, String encoding) {
        TableReader reader = new FileTableReader(disk, locate(file), TableFiles.baseName(file), encoding);
        reader.schema();
        return reader;
    }

    @Override
    public TableReader openTable(String source, Path file, String encoding) {
        return mirrors().openTable(source, file, encoding);
    }

    @Override
    public void createTable(Path file, TableSchema schema) {
        try {
            TableFile.create(disk, file.toAbsolutePath(), schema).close();
        } catch (IOException e) {
            throw ProblemException.io("create " + file, e);
        }
    }

    @Override
    public List<TableSurvey> survey(String source) {
        return mirrors().survey(source);
    }

    @Override
    public CheckReport check(MirrorPlan plan, ObjLongConsumer<String> progress) {
        return mirrors().check(plan, progress);
    }

    @Override
    public void testConnection(Path base, String target, String user, String password) {
        Connectors.test(disk, Connectors.visitor(target, base.toAbsolutePath(), user, password));
    }

    @Override
    public Receiver receive(String target, String password, InetSocketAddress listen, boolean renew) {
        TargetSpec spec = Connectors.absoluteVisitor(target, password);
        return LocalReceiver.start(disk, clock, dataFolder(), spec, listen, renew);
    }

    @Override
    public List<StatementResult> execute(String script) {
        return new SqlStatements(this, null).execute(script);
    }

    private Mirrors mirrors() {
        return new Mirrors(this, disk, clock, dataFolder());
    }

    /** A member of a service's group cannot read its state, and must ask it. Others read, which a busy owner cannot delay. */
    private static Optional<Engine> ownerOfClosedState(Path dictionary) {
        return Files.isReadable(StateFolder.of(dictionary)) ? Optional.empty() : LocalEngine.attach(dictionary);
    }

    /** A queue that lies beside no readable dictionary is still shown, without its columns. */
    private QueueReader replq(Path file, Path dictionary) {
        return QueueReaders.replq(disk, file, alias -> {
            try {
                return Catalog.tableFile(disk, dictionary, alias);
            } catch (ProblemException noDictionary) {
                return Optional.empty();
            }
        });
    }

    private Path locate(Path typed) {
        return RealPaths.of(disk, typed);
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of)
                .map(Path::toAbsolutePath);
    }
}
