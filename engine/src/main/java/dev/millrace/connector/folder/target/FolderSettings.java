package dev.millrace.connector.folder.target;

import dev.millrace.api.AddressSetting;
import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.xbase.expression.eval.Collation;
import dev.millrace.xbase.expression.eval.Collations;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.write.files.SharingSettings;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The settings in a folder target's address.
 *
 * @param encoding the code page of the tables that we make and of those that state none, or empty
 */
public record FolderSettings(String encoding, SharingSettings sharing) {
    public static final AddressSetting ENCODING = new AddressSetting(
            "encoding",
            "Code page",
            "For new tables, and for those that state none. Without it, a new table has its source's.",
            List.of("windows-1252", "cp850", "cp437", "windows-1250", "cp852", "windows-1251", "cp866", "UTF-8"));
    private static final AddressSetting LOCKS = new AddressSetting(
            "locks",
            "Lock scheme",
            "How the programs that use the tables lock them. The default, any, is safe beside all of them.",
            Stream.of(LockScheme.values())
                    .map(scheme -> scheme.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                    .sorted()
                    .toList());

    static final FolderSettings NONE = new FolderSettings("", SharingSettings.UNKNOWN);

    private static final String COLLATION = "collation";

    /** For a form. It is made when asked for, since the collations take a while to build. */
    public static List<AddressSetting> offered() {
        return List.of(
                ENCODING,
                LOCKS,
                collation(Collations.all().stream().map(Collation::name).toList()));
    }

    /** Refuses a setting or a value that it does not know. */
    public static FolderSettings in(String address) {
        for (String setting : AddressSetting.allIn(address)) {
            if (!setting.matches("(?is)(encoding|locks|collation)=.*")) {
                throw Code.INVALID_ARGUMENT.exception(
                        "A folder target has no such setting.",
                        "Its settings are encoding=CODEPAGE, locks=SCHEME and collation=NAME.");
            }
        }
        String locks = LOCKS.valueIn(address);
        String collation = collation(List.of()).valueIn(address);
        return new FolderSettings(
                CodePages.canonical(ENCODING.valueIn(address)),
                new SharingSettings(
                        locks.isEmpty() ? LockScheme.ANY : LockScheme.named(locks),
                        collation.isEmpty() ? "" : Collations.named(collation).name()));
    }

    /** The typed address, with each of the stored one's settings that it does not give itself. */
    public static String keeping(String typed, String stored) {
        String address = typed;
        for (AddressSetting setting : List.of(ENCODING, LOCKS, collation(List.of()))) {
            if (setting.valueIn(typed).isEmpty()) {
                address = setting.with(address, setting.valueIn(stored));
            }
        }
        boolean same = AddressSetting.placeIn(address).equals(AddressSetting.placeIn(stored))
                && Set.copyOf(AddressSetting.allIn(address)).equals(Set.copyOf(AddressSetting.allIn(stored)));
        return same ? stored : address;
    }

    private static AddressSetting collation(List<String> choices) {
        return new AddressSetting(
                COLLATION,
                "Collation",
                "The order of text in the indexes. Without it, the order of the existing keys is kept.",
                choices);
    }
}
