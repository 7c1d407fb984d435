package dev.millrace.connector.folder;

import dev.millrace.api.AddressKind;
import dev.millrace.api.AddressSetting;
import dev.millrace.catalog.MistypedAddresses;
import dev.millrace.change.CodePages;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.TargetConnector;
import dev.millrace.connector.folder.target.FolderSettings;
import dev.millrace.connector.folder.target.FolderTarget;
import dev.millrace.disk.Disk;
import dev.millrace.disk.TypedPaths;
import dev.millrace.spi.Target;
import dev.millrace.spi.TargetSpec;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Any address that does not look like a server's is a folder, or a dictionary in one. */
public sealed class FolderTargetConnector implements TargetConnector permits ShareTargetConnector {
    static final AddressKind KIND = new AddressKind(
            "Folder of tables",
            AddressKind.Place.FOLDER,
            "(file://(/(?=\\w:))?)?",
            "",
            "A folder, or the path of a dictionary.",
            "",
            true);

    private static final Pattern ROOTED = Pattern.compile("(?is)(file:|[a-z]:|\\\\\\\\).*");

    @Override
    public List<AddressKind> kinds() {
        return List.of(KIND.holdingFiles(FolderSettings.offered()));
    }

    @Override
    public boolean accepts(String address) {
        return !MistypedAddresses.isNoFolder(address);
    }

    @Override
    public Target open(Disk disk, InstantSource clock, TargetSpec spec, @Nullable Path memory) {
        return FolderTarget.open(disk, clock, spec, memory);
    }

    @Override
    public void test(Disk disk, TargetSpec spec) {
        FolderTarget.test(disk, spec);
    }

    @Override
    public void refuseMistyped(String address, Path base) {
        MistypedAddresses.refuse(AddressSetting.placeIn(address), base);
        FolderSettings.in(address);
    }

    @Override
    public String withEncoding(String address, String codePage) {
        CodePages.named(codePage);
        return FolderSettings.ENCODING.with(address, codePage);
    }

    @Override
    public String keepingDefaults(String typed, String stored, boolean oneWay) {
        return FolderSettings.keeping(typed, stored);
    }

    @Override
    public String withPaths(String address, UnaryOperator<String> change) {
        return ROOTED.matcher(address).matches() ? address : change.apply(address);
    }

    @Override
    public Optional<Path> folderOf(String address) {
        return Optional.of(TypedPaths.of(TypedPaths.withoutFileScheme(placeOf(address))));
    }

    @Override
    public boolean needsCodePage() {
        return false;
    }

    @Override
    public boolean holdsFiles(BooleanSupplier keepsBytes) {
        return true;
    }

    @Override
    public String nameInTarget(String address, TableSchema table) {
        return table.traits().getOrDefault("file", table.name());
    }
}
