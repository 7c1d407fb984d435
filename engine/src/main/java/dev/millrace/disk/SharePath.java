package dev.millrace.disk;

import dev.millrace.change.Code;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place on an SMB share, written {@code smb://server[:port]/share/folder}. It is always absolute, with the share as
 * its root, and letter case does not count. Its relative parts are ordinary paths. Only a {@link Disk} that has a login
 * for the share can reach it.
 */
public final class SharePath implements Path {
    public static final int DEFAULT_PORT = 445;

    private static final Pattern SCHEME = Pattern.compile("(?i)smb://");
    private static final Pattern FORM =
            Pattern.compile("(?is)smb://(\\[[0-9a-f:.]+]|[\\w.-]+)(?::(\\d{1,5}))?[/\\\\]+([^/\\\\]+)(.*)");

    private final String host;
    private final int port;
    private final String share;
    private final List<String> names;
    private final String text;

    private SharePath(String host, int port, String share, List<String> names) {
        this.host = host;
        this.port = port;
        this.share = share;
        this.names = List.copyOf(names);
        this.text = "smb://" + host + (port == DEFAULT_PORT ? "" : ":" + port) + "/" + share
                + (names.isEmpty() ? "" : "/" + String.join("/", names));
    }

    public static boolean isAddress(String text) {
        return SCHEME.matcher(text).lookingAt();
    }

    /** The refusal does not quote the text, which may be a mistyped address with a password. */
    public static SharePath parse(String text) {
        Matcher form = FORM.matcher(text);
        int port = !form.matches() ? 0 : form.group(2) == null ? DEFAULT_PORT : Integer.parseInt(form.group(2));
        if (port < 1 || port > 65_535) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The address of a file share must name a server and a share.",
                    "Write it as smb://user@server/share/folder, with :PORT after the server if it is not 445.");
        }
        return new SharePath(form.group(1).toLowerCase(Locale.ROOT), port, form.group(3), split(form.group(4)));
    }

    /** As in the address, so an IPv6 one has its brackets. */
    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    public String share() {
        return share;
    }

    /** The path below the share, as the protocol writes it. */
    public String inShare() {
        return String.join("\\", normalize().names);
    }

    @Override
    public FileSystem getFileSystem() {
        throw Code.NOT_SUPPORTED.exception(
                "%s is on a file share for which this dictionary has no login.".formatted(this),
                "Give the share's smb:// address as the source or the target of a mirror.");
    }

    @Override
    public boolean isAbsolute() {
        return true;
    }

    @Override
    public SharePath getRoot() {
        return with(List.of());
    }

    @Override
    public @Nullable Path getFileName() {
        return names.isEmpty() ? null : TypedPaths.of(names.getLast());
    }

    @Override
    public @Nullable SharePath getParent() {
        return names.isEmpty() ? null : with(names.subList(0, names.size() - 1));
    }

    @Override
    public int getNameCount() {
        return names.size();
    }

    @Override
    public Path getName(int index) {
        return subpath(index, index + 1);
    }

    @Override
    public Path subpath(int beginIndex, int endIndex) {
        return relative(names.subList(beginIndex, endIndex));
    }

    @Override
    public boolean startsWith(Path other) {
        return other instanceof SharePath start
                && start.names.size() <= names.size()
                && with(names.subList(0, start.names.size())).equals(start);
    }

    @Override
    public boolean startsWith(String other) {
        return isAddress(other) && startsWith(parse(other));
    }

    @Override
    public boolean endsWith(Path other) {
        return other.isAbsolute() ? equals(other) : endsWith(other.toString());
    }

    @Override
    public boolean endsWith(String other) {
        List<String> end = split(other);
        return end.size() <= names.size()
                && with(names.subList(0, names.size() - end.size()))
                        .resolve(other)
                        .equals(this);
    }

    /** As on Windows, nothing lies above the share. */
    @Override
    public SharePath normalize() {
        List<String> kept = new ArrayList<>();
        for (String name : names) {
            if (name.equals("..")) {
                if (!kept.isEmpty()) {
                    kept.removeLast();
                }
            } else if (!name.equals(".")) {
                kept.add(name);
            }
        }
        return kept.size() == names.size() ? this : with(kept);
    }

    @Override
    public Path resolve(Path other) {
        return other.isAbsolute() ? other : resolve(other.toString());
    }

    /** Either slash separates, and one at the start stands for the share. */
    @Override
    public SharePath resolve(String other) {
        if (isAddress(other)) {
            return parse(other);
        }
        boolean rooted = other.startsWith("/") || other.startsWith("\\");
        return with(Stream.concat(rooted ? Stream.empty() : names.stream(), split(other).stream())
                .toList());
    }

    @Override
    public SharePath resolveSibling(String other) {
        SharePath parent = getParent();
        return (parent == null ? this : parent).resolve(other);
    }

    @Override
    public Path relativize(Path other) {
        if (!(other instanceof SharePath target) || !target.getRoot().equals(getRoot())) {
            throw new IllegalArgumentException("%s is not on the share of %s".formatted(other, this));
        }
        List<String> from = normalize().names;
        List<String> to = target.normalize().names;
        int common = 0;
        while (common < Math.min(from.size(), to.size()) && from.get(common).equalsIgnoreCase(to.get(common))) {
            common++;
        }
        List<String> way = new ArrayList<>(Collections.nCopies(from.size() - common, ".."));
        way.addAll(to.subList(common, to.size()));
        return relative(way);
    }

    @Override
    public URI toUri() {
        try {
            return new URI("smb", null, host, port, "/" + share + "/" + String.join("/", names), null, null);
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(e);
        }
    }

    @Override
    public SharePath toAbsolutePath() {
        return this;
    }

    /** Links are the server's business. */
    @Override
    public SharePath toRealPath(LinkOption... options) {
        return normalize();
    }

    @Override
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw new ProviderMismatchException();
    }

    @Override
    public int compareTo(Path other) {
        return text.compareToIgnoreCase(other.toString());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SharePath path && text.equalsIgnoreCase(path.text);
    }

    @Override
    public int hashCode() {
        return text.chars().reduce(0, (hash, each) -> 31 * hash + Character.toLowerCase(Character.toUpperCase(each)));
    }

    @Override
    public String toString() {
        return text;
    }

    private SharePath with(List<String> otherNames) {
        return new SharePath(host, port, share, otherNames);
    }

    private static Path relative(List<String> names) {
        return TypedPaths.of(String.join("/", names));
    }

    private static List<String> split(String path) {
        return Arrays.stream(path.split("[/\\\\]"))
                .filter(name -> !name.isEmpty())
                .toList();
    }
}
