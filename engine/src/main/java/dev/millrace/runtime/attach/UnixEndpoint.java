package dev.millrace.runtime.attach;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import jdk.net.ExtendedSocketOptions;

/**
 * A Unix socket. The rights on its folder decide who may attach: the owner alone or, under the system's systemd, the
 * service's group. It is not in the state folder, whose path may be too long for a socket or on a share.
 */
record UnixEndpoint(ServerSocketChannel server, Path socket) implements ControlEndpoint {
    private static final Path SERVICE_FOLDER = Path.of("/run/millrace");
    private static final String NOTE = "socket";

    static UnixEndpoint open(Path state, String name) throws IOException {
        Optional<Path> stale = noted(state).filter(old -> old.endsWith(name));
        if (stale.isPresent() && Files.isWritable(stale.get())) {
            remove(stale.get());
        }
        // Made anew, it has the same owner as the socket's folder.
        Files.deleteIfExists(state.resolve(NOTE));
        boolean service = SERVICE_FOLDER.toString().equals(System.getenv("RUNTIME_DIRECTORY"));
        Path socket = (service ? SERVICE_FOLDER : Files.createTempDirectory("millrace")).resolve(name);
        Files.deleteIfExists(socket);
        ServerSocketChannel server =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        if (service) {
            Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw----"));
        }
        Files.writeString(state.resolve(NOTE), socket.toString());
        return new UnixEndpoint(server, socket);
    }

    static Optional<SocketChannel> connect(Path state, String name) {
        return Stream.concat(noted(state).stream(), Stream.of(SERVICE_FOLDER.resolve(name)))
                .filter(socket -> socket.endsWith(name) && Files.exists(socket))
                .flatMap(socket -> connect(socket).stream())
                .findFirst();
    }

    @Override
    public String admit(SocketChannel client) throws IOException {
        return client.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
    }

    @Override
    public void remove() throws IOException {
        remove(socket);
    }

    private static Optional<SocketChannel> connect(Path socket) {
        try {
            return Optional.of(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
        } catch (IOException nobodyThere) {
            return Optional.empty();
        }
    }

    /** Once a temporary folder is gone, any user can make one of its name, and would be told our passwords. */
    private static Optional<Path> noted(Path state) {
        try {
            Path note = state.resolve(NOTE);
            Path socket = Path.of(Files.readString(note));
            Path folder = socket.getParent();
            if (folder == null) {
                return Optional.empty();
            }
            UserPrincipal maker = Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS);
            // A share may show the note under any owner.
            boolean isUs = ProcessHandle.current().info().user().equals(Optional.of(maker.getName()));
            return isUs || maker.equals(Files.getOwner(note)) ? Optional.of(socket) : Optional.empty();
        } catch (IOException | InvalidPathException noneOrNotOurs) {
            return Optional.empty();
        }
    }

    private static void remove(Path socket) throws IOException {
        Files.deleteIfExists(socket);
        Path folder = Objects.requireNonNull(socket.getParent());
        if (!folder.equals(SERVICE_FOLDER)) {
            Files.deleteIfExists(folder);
        }
    }
}
