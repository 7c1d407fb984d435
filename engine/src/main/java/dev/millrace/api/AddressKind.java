package dev.millrace.api;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A kind of source or target, as a form offers it.
 *
 * @param name such as "PostgreSQL"
 * @param scheme a regular expression for what stands before the host or the path
 * @param start how a new address begins
 * @param hint the address's form, for a person
 * @param fileName the name to propose where the address names a file, and else empty
 * @param sendsBack whether such a target's own changes can flow back
 * @param holdsFiles whether its tables are xBase files, which have code pages and no schemas
 * @param settings those that a target's address of this kind may carry
 */
public record AddressKind(
        String name,
        Place place,
        String scheme,
        String start,
        String hint,
        String fileName,
        boolean sendsBack,
        boolean holdsFiles,
        List<AddressSetting> settings) {
    /** What the address names. */
    public enum Place {
        FOLDER,
        FILE,
        SERVER
    }

    public AddressKind {
        settings = List.copyOf(settings);
    }

    public AddressKind(
            String name, Place place, String scheme, String start, String hint, String fileName, boolean sendsBack) {
        this(name, place, scheme, start, hint, fileName, sendsBack, false, List.of());
    }

    public static AddressKind server(String name, String scheme, String start, String hint) {
        return new AddressKind(name, Place.SERVER, scheme, start, hint, "", false);
    }

    public static AddressKind file(String name, String start, String fileName) {
        return new AddressKind(
                name, Place.FILE, Pattern.quote(start), start, "The file is made if it is absent.", fileName, false);
    }

    public AddressKind sendingBack() {
        return new AddressKind(name, place, scheme, start, hint, fileName, true, holdsFiles, settings);
    }

    public AddressKind holdingFiles(List<AddressSetting> fileSettings) {
        return new AddressKind(name, place, scheme, start, hint, fileName, sendsBack, true, fileSettings);
    }

    public boolean takesLogin() {
        return place == Place.SERVER;
    }

    /** Whether an address, which may be typed only in part, begins like one of this kind. */
    public boolean matches(String address) {
        return prefix(address).lookingAt();
    }

    /** The file or folder that an address of this kind names. */
    public Optional<String> pathIn(String address) {
        return takesLogin() ? Optional.empty() : Optional.of(prefix(address).replaceFirst(""));
    }

    private Matcher prefix(String address) {
        return Pattern.compile("(?i)^(jdbc:)?" + scheme).matcher(address.strip());
    }
}
