package dev.millrace.runtime.attach;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.HostName;
import dev.millrace.disk.LocalDisk;
import dev.millrace.state.Actor;
import dev.millrace.state.DictionaryLock;
import dev.millrace.state.StateFile;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A port on loopback. Any user can reach that, so a client must prove that it has read a key in the state folder, whose
 * rights thus decide who may attach. The engine proves it first: any user can also take over the port of one that died,
 * and would be told our passwords. The key is new at each start, and is never sent.
 *
 * <pre>
 * client: 32 random bytes
 * engine: 32 random bytes, HMAC("engine", both)
 * client: HMAC("client", both), its account
 * </pre>
 */
record LoopbackEndpoint(ServerSocketChannel server, Path noteFile, Note note) implements ControlEndpoint {
    private static final Disk DISK = new LocalDisk();
    private static final String NOTE = "port.json";
    private static final String ALGORITHM = "HmacSHA256";
    private static final int BYTES = 32;
    private static final int PATIENCE_MILLIS = 20_000;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** {@code host} and {@code name} tell the state of another machine, on a share, and a copy of the state. */
    record Note(String host, String name, int port, String key) {}

    static LoopbackEndpoint open(Path state, String name) throws IOException {
        ServerSocketChannel server = ServerSocketChannel.open().bind(addressOf(0));
        Note note = new Note(
                HostName.get(),
                name,
                server.socket().getLocalPort(),
                HexFormat.of().formatHex(random()));
        try {
            new StateFile<>(DISK, state.resolve(NOTE), Note.class).write(note);
        } catch (ProblemException unwritable) {
            server.close();
            throw new IOException(unwritable.problem().message());
        }
        return new LoopbackEndpoint(server, state.resolve(NOTE), note);
    }

    static Optional<SocketChannel> connect(Path state, String name) {
        try {
            Optional<Note> noted = new StateFile<>(DISK, state.resolve(NOTE), Note.class)
                    .read()
                    .filter(note -> note.name().equals(name) && note.host().equals(HostName.get()))
                    // Windows takes seconds to say that nobody listens.
                    .filter(_ -> DictionaryLock.isTaken(DISK, state));
            return noted.isPresent() ? Optional.of(connect(noted.get())) : Optional.empty();
        } catch (IOException | ProblemException nobodyThereOrNotOurs) {
            return Optional.empty();
        }
    }

    @Override
    public String admit(SocketChannel client) throws IOException {
        Socket socket = greeting(client);
        DataInputStream input = new DataInputStream(socket.getInputStream());
        byte[] theirs = input.readNBytes(BYTES);
        byte[] ours = random();
        socket.getOutputStream().write(ours);
        socket.getOutputStream().write(proof(note, "engine", theirs, ours));
        require(proof(note, "client", theirs, ours), input);
        String user = input.readUTF();
        socket.setSoTimeout(0);
        return user;
    }

    @Override
    public void remove() throws IOException {
        DISK.delete(noteFile);
    }

    private static SocketChannel connect(Note note) throws IOException {
        SocketChannel channel = SocketChannel.open(addressOf(note.port()));
        try {
            Socket socket = greeting(channel);
            DataInputStream input = new DataInputStream(socket.getInputStream());
            DataOutputStream output = new DataOutputStream(socket.getOutputStream());
            byte[] ours = random();
            output.write(ours);
            byte[] theirs = input.readNBytes(BYTES);
            require(proof(note, "engine", ours, theirs), input);
            output.write(proof(note, "client", ours, theirs));
            output.writeUTF(Actor.current());
            socket.setSoTimeout(0);
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    private static Socket greeting(SocketChannel channel) throws IOException {
        Socket socket = channel.socket();
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(PATIENCE_MILLIS);
        return socket;
    }

    private static void require(byte[] proof, DataInputStream input) throws IOException {
        if (!MessageDigest.isEqual(proof, input.readNBytes(proof.length))) {
            throw new IOException("it does not know the key");
        }
    }

    private static byte[] proof(Note note, String side, byte[] clients, byte[] engines) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(note.key().getBytes(UTF_8), ALGORITHM));
            mac.update(side.getBytes(UTF_8));
            mac.update(clients);
            return mac.doFinal(engines);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static InetSocketAddress addressOf(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    private static byte[] random() {
        byte[] bytes = new byte[BYTES];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
