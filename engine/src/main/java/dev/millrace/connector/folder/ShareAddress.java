package dev.millrace.connector.folder;

import dev.millrace.api.AddressKind;
import dev.millrace.api.AddressSetting;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.disk.Disk;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.smb.ShareLogin;
import dev.millrace.disk.smb.ShareSide;
import dev.millrace.disk.smb.SmbDisk;
import dev.millrace.spi.TargetSpec;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An address of the form {@code smb://user@server[:port]/share/folder?settings}, from which the password has been taken.
 *
 * @param account empty if the address names no user
 * @param folder the same place for the folder connectors: without the user, and without the settings of the connection
 */
record ShareAddress(SharePath place, String account, boolean onlyEncrypted, String folder) {
    private static final AddressSetting ENCRYPT = new AddressSetting(
            "encrypt",
            "Encryption",
            "Without this, traffic is encrypted if the server can, and else only signed.",
            List.of("required"));

    // A user's name may hold a backslash and an @, but no slash.
    private static final Pattern FORM = Pattern.compile("(?is)smb://(?:([^/]*)@)?(.*)");

    static AddressKind kind(List<AddressSetting> settings) {
        return AddressKind.server("Windows or Samba share", "smb:", "smb://", "smb://user@server/share/folder")
                .sendingBack()
                .holdingFiles(
                        Stream.concat(settings.stream(), Stream.of(ENCRYPT)).toList());
    }

    static boolean isOne(String address) {
        return SharePath.isAddress(address.strip());
    }

    static ShareAddress parse(String address) {
        String text = address.strip();
        Matcher form = FORM.matcher(AddressSetting.placeIn(text));
        if (!form.matches()) {
            throw new IllegalArgumentException("not the address of a share");
        }
        String encrypt = ENCRYPT.valueIn(text);
        if (!encrypt.isEmpty() && !encrypt.equalsIgnoreCase("required")) {
            throw Code.INVALID_ARGUMENT.exception(
                    "A share's encrypt setting has one value, required.",
                    "Leave it out to encrypt whenever the server can.");
        }
        SharePath place = SharePath.parse("smb://" + unescaped(form.group(2))).normalize();
        List<String> settings = AddressSetting.allIn(ENCRYPT.with(text, ""));
        return new ShareAddress(
                place,
                form.group(1) == null ? "" : unescaped(form.group(1)),
                !encrypt.isEmpty(),
                place + (settings.isEmpty() ? "" : "?" + String.join("&", settings)));
    }

    static String keepingEncryption(String typed, String stored) {
        return AddressSetting.allIn(typed).stream().anyMatch(setting -> setting.matches("(?is)encrypt=.*"))
                ? typed
                : ENCRYPT.with(typed, ENCRYPT.valueIn(stored));
    }

    /** A target's address and password, with the user that a form gives apart from it. */
    static TargetAddress of(TargetSpec target) {
        String address = target.address().strip();
        Matcher form = FORM.matcher(address);
        return new TargetAddress(
                target.user().isEmpty() || !form.matches()
                        ? address
                        : "smb://" + target.user().replace("%", "%25").replace("/", "%5C") + "@" + form.group(2),
                target.password());
    }

    /** {@code current} is asked at each logon. Its share stays the one that it names now. */
    static Disk diskOf(Disk local, ShareSide side, Supplier<TargetAddress> current) {
        return new SmbDisk(
                local, parse(current.get().address()).requireAccount().place(), side, () -> {
                    TargetAddress now = current.get();
                    ShareAddress address = parse(now.address());
                    return new ShareLogin(address.account(), now.password(), address.onlyEncrypted());
                });
    }

    private ShareAddress requireAccount() {
        if (account.isEmpty()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The address of the share %s names no user.".formatted(place.getRoot()),
                    "Write it as %s. For a share that is open to all, the user is guest."
                            .formatted(place.toString().replaceFirst("//", "//USER@")));
        }
        return this;
    }

    /** A percent sign that begins no escape is part of the name. */
    private static String unescaped(String text) {
        return URLDecoder.decode(
                text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), StandardCharsets.UTF_8);
    }
}
