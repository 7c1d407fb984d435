package dev.millrace.connector.folder.target;

import dev.millrace.api.AddressSetting;
import java.util.List;

/** The settings in a folder target's address. */
public final class FolderSettings {
    public static final List<AddressSetting> OFFERED = List.of();
}
