package dev.millrace.connector.postgres;

import dev.millrace.api.AddressKind;
import dev.millrace.api.AddressSetting;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.SourceAddressFile;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.SourceConnector;
import dev.millrace.connector.SourceNotes;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.connector.TargetConnector;
import dev.millrace.disk.Disk;
import dev.millrace.net.ServerAddress;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.spi.Source;
import dev.millrace.spi.Target;
import dev.millrace.spi.TargetSpec;
import dev.millrace.spi.TwoWayTarget;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A PostgreSQL database as a source. {@code writer} reaches the same database as a target. */
public record PostgresConnector(TargetConnector writer) implements SourceConnector {
    private static final AddressKind KIND = new AddressKind(
            "PostgreSQL",
            AddressKind.Place.SERVER,
            "postgres(ql)?:",
            "postgresql://",
            "postgresql://host:5432/database",
            "",
            false,
            false,
            List.of(
                    new AddressSetting(
                            "sslmode",
                            "TLS",
                            "Only verify-full proves that the server is the right one. By default TLS is used if the server offers it.",
                            List.of("disable", "prefer", "require", "verify-ca", "verify-full")),
                    new AddressSetting(
                            "sslrootcert",
                            "CA certificate file",
                            "A file, for verify-ca and verify-full. By default root.crt in PostgreSQL's own folder.",
                            List.of())));

    @Override
    public AddressKind kind() {
        return KIND;
    }

    @Override
    public String dialect() {
        return "postgresql";
    }

    @Override
    public boolean accepts(String address) {
        return PostgresSource.accepts(address);
    }

    @Override
    public TargetAddress parse(Disk disk, String typed) {
        return TargetAddress.parse(typed);
    }

    @Override
    public String placeOf(String address) {
        return PostgresSurvey.databaseOf(address);
    }

    @Override
    public void remember(Disk disk, Path stateFolder, TargetAddress source) {
        SourceAddressFile.write(disk, stateFolder, source);
    }

    @Override
    public SourceSurvey survey(
            Disk disk, TargetAddress source, MirrorPlan plan, Path dictionary, List<TableEntry> listed) {
        return PostgresPlanSurvey.open(writer, disk, source, plan, listed);
    }

    @Override
    public Catalog openCatalog(Disk disk, TargetAddress source, Path dictionary, Path stateFolder) {
        Supplier<TargetAddress> login = login(disk, stateFolder, source);
        return Catalog.openWithLookups(disk, dictionary, stateFolder, () -> new SchemaLookup(login.get()));
    }

    @Override
    public Opened open(
            Disk disk,
            InstantSource clock,
            TargetAddress address,
            Path dictionary,
            Catalog catalog,
            ChangeQueue queue,
            Consumer<Runnable> closers) {
        Supplier<TargetAddress> login = login(disk, catalog.stateFolder(), address);
        PostgresSource source = PostgresSource.open(disk, clock, login, catalog.stateFolder(), queue);
        closers.accept(source::close);
        AtomicReference<TargetAddress> used = new AtomicReference<>(address);
        return new Opened(source, new PostgresTables(login, catalog::definitions), () -> {
            TargetAddress now = login.get();
            if (!now.equals(used.getAndSet(now))) {
                source.reconnect();
            }
        });
    }

    private Supplier<TargetAddress> login(Disk disk, Path stateFolder, TargetAddress opened) {
        return SourceAddressFile.following(disk, stateFolder, opened, this::placeOf);
    }

    @Override
    public boolean retainsLog() {
        return true;
    }

    @Override
    public SourceNotes notes(Disk disk, TargetAddress source, Supplier<List<TableEntry>> entries) {
        return new PostgresNotes(writer, source, entries);
    }

    @Override
    public TargetAddress branchAddress(TargetSpec target) {
        String user = target.user().isEmpty()
                ? ""
                : (target.address().contains("?") ? "&" : "?") + "user="
                        + URLEncoder.encode(target.user(), StandardCharsets.UTF_8)
                                .replace("+", "%20");
        return new TargetAddress(target.address() + user, target.password());
    }

    /** A new login or TLS setting leads to the same slot. */
    @Override
    public String branchSiteOf(String address) {
        ServerAddress server = ServerAddress.parse(address.substring(address.indexOf("//") + 2), "", "");
        return server + "/" + server.parameters().getOrDefault("currentSchema", "");
    }

    @Override
    public Source openBranch(
            Disk disk, InstantSource clock, TargetAddress branch, Path stateFolder, ChangeQueue queue) {
        return PostgresSource.open(disk, clock, branch.address(), branch.password(), stateFolder, queue);
    }

    @Override
    public TwoWayTarget openHub(Disk disk, InstantSource clock, TargetAddress source, Path stateFolder, String id) {
        return TwoWayTarget.of(writer.open(
                disk, clock, new TargetSpec(source.address(), stateFolder, "", source.password(), id), null));
    }

    @Override
    public void requireReachable(TwoWayTarget hub, TableSchema table, String path) {
        if (hub.inspect(table).presence() == Target.Presence.ABSENT
                || !hub.entryOf(table).path().equals(path)) {
            throw Code.SOURCE_UNFIT.exception(
                    "The name %s does not lead to %s on the hub's search path, so a branch's changes cannot be written there."
                            .formatted(table.name(), path),
                    "Add currentSchema=NAME to the source's address and keep the table's own name, or leave the table out.");
        }
    }
}
