package dev.millrace.runtime.attach;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** Where an engine listens, and how it knows who may attach. */
sealed interface ControlEndpoint permits UnixEndpoint, LoopbackEndpoint {
    ServerSocketChannel server();

    /** The account of a process that has just connected. Throws if it may not attach. */
    String admit(SocketChannel client) throws IOException;

    /** Removes what leads other processes here. */
    void remove() throws IOException;
}
