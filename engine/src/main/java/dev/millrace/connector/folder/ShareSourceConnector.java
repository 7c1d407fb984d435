package dev.millrace.connector.folder;

import dev.millrace.api.AddressKind;
import dev.millrace.api.AddressSetting;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.SourceAddressFile;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.disk.Disk;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.TypedPaths;
import dev.millrace.disk.smb.ShareSide;
import dev.millrace.spi.TargetSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Table files on a Windows or Samba share as a source. The dictionary and its state stay on a local disk. */
public final class ShareSourceConnector extends FolderSourceConnector {
    @Override
    public AddressKind kind() {
        return ShareAddress.kind(List.of());
    }

    @Override
    public boolean accepts(String address) {
        return ShareAddress.isOne(address);
    }

    @Override
    public TargetAddress parse(Disk disk, String typed) {
        TargetAddress source = TargetAddress.parse(typed);
        if (!AddressSetting.allIn(ShareAddress.parse(source.address()).folder()).isEmpty()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "A share that is a source has no such setting.", "Its one setting is encrypt=required.");
        }
        return source;
    }

    @Override
    public String placeOf(String address) {
        return folderOf(new TargetAddress(address, "")).toString().toLowerCase(Locale.ROOT);
    }

    @Override
    public Disk diskOf(Disk disk, TargetAddress source) {
        return ShareAddress.diskOf(disk, ShareSide.SOURCE, () -> source);
    }

    /** The tables' paths name their server, so a dictionary must not take on the login of another. */
    @Override
    public SourceSurvey survey(
            Disk disk, TargetAddress source, MirrorPlan plan, Path dictionary, List<TableEntry> listed) {
        Path share = ShareAddress.parse(source.address()).place().getRoot();
        for (TableEntry table : listed) {
            if (TypedPaths.of(table.path()) instanceof SharePath path && !path.startsWith(share)) {
                throw Code.DUPLICATE_NAME.exception(
                        "%s follows the share %s, and not %s.".formatted(dictionary, path.getRoot(), share),
                        "Name the server and the share as before, or use another dictionary.");
            }
        }
        return super.survey(disk, source, plan, dictionary, listed);
    }

    @Override
    public void remember(Disk disk, Path stateFolder, TargetAddress source) {
        SourceAddressFile.write(disk, stateFolder, source);
    }

    @Override
    public TargetAddress branchAddress(TargetSpec target) {
        return ShareAddress.of(target);
    }

    @Override
    Path folderOf(TargetAddress source) {
        return ShareAddress.parse(source.address()).place();
    }

    @Override
    Disk diskOf(Disk disk, TargetAddress source, Path stateFolder) {
        return ShareAddress.diskOf(
                disk, ShareSide.SOURCE, SourceAddressFile.following(disk, stateFolder, source, this::shareOf));
    }

    private String shareOf(String address) {
        return accepts(address)
                ? ShareAddress.parse(address).place().getRoot().toString().toLowerCase(Locale.ROOT)
                : "";
    }
}
