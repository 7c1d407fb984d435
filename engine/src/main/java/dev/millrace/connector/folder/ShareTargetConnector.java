package dev.millrace.connector.folder;

import dev.millrace.api.AddressKind;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.connector.folder.target.FolderSettings;
import dev.millrace.disk.Disk;
import dev.millrace.disk.smb.ShareSide;
import dev.millrace.spi.Target;
import dev.millrace.spi.TargetSpec;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A folder on a Windows or Samba share as a target. */
public final class ShareTargetConnector extends FolderTargetConnector {
    @Override
    public List<AddressKind> kinds() {
        return List.of(ShareAddress.kind(FolderSettings.offered()));
    }

    @Override
    public boolean accepts(String address) {
        return ShareAddress.isOne(address);
    }

    @Override
    public Target open(Disk disk, InstantSource clock, TargetSpec spec, @Nullable Path memory) {
        return super.open(diskOf(disk, spec), clock, folderIn(spec), memory);
    }

    @Override
    public void test(Disk disk, TargetSpec spec) {
        super.test(diskOf(disk, spec), folderIn(spec));
    }

    @Override
    public void refuseMistyped(String address, Path base) {
        FolderSettings.in(
                ShareAddress.parse(TargetAddress.parse(address).address()).folder());
    }

    @Override
    public String keepingDefaults(String typed, String stored, boolean oneWay) {
        return super.keepingDefaults(ShareAddress.keepingEncryption(typed, stored), stored, oneWay);
    }

    @Override
    public String withPaths(String address, UnaryOperator<String> change) {
        return address;
    }

    @Override
    public String placeOf(String address) {
        return ShareAddress.parse(address).place().toString().toLowerCase(Locale.ROOT);
    }

    @Override
    public Optional<Path> folderOf(String address) {
        return Optional.of(ShareAddress.parse(address).place());
    }

    @Override
    public Disk diskOf(Disk disk, TargetSpec spec) {
        return ShareAddress.diskOf(disk, ShareSide.TARGET, () -> ShareAddress.of(spec));
    }

    private static TargetSpec folderIn(TargetSpec spec) {
        return new TargetSpec(ShareAddress.parse(spec.address()).folder(), spec.base(), "", "", spec.subscriptionId());
    }
}
