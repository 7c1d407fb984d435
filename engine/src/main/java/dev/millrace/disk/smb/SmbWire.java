package dev.millrace.disk.smb;

import com.hierynomus.mssmb2.SMB2PacketData;
import com.hierynomus.mssmb2.messages.SMB2LeaseBreakNotification;
import com.hierynomus.protocol.commons.buffer.Buffer;
import com.hierynomus.protocol.commons.socket.ProxySocketFactory;
import com.hierynomus.protocol.transport.PacketHandlers;
import com.hierynomus.protocol.transport.PacketReceiver;
import com.hierynomus.protocol.transport.TransportException;
import com.hierynomus.protocol.transport.TransportLayer;
import com.hierynomus.smb.SMBPacket;
import com.hierynomus.smb.SMBPacketData;
import com.hierynomus.smbj.SmbConfig;
import com.hierynomus.smbj.connection.Connection;
import com.hierynomus.smbj.transport.TransportLayerFactory;
import com.hierynomus.smbj.transport.tcp.direct.DirectTcpTransportFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import javax.net.SocketFactory;

/** The socket beneath one smbj connection. It can be cut at any time, which fails every request that is waiting. */
final class SmbWire implements TransportLayerFactory<SMBPacketData<?>, SMBPacket<?, ?>> {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int LEASE_BREAK_SIZE = 44;

    /** A lease that is told of its break on the thread that reads the socket, which must not be kept waiting. */
    interface LeaseHolder {
        void breaksTo(long state);
    }

    private final Socket socket = new Socket(Proxy.NO_PROXY);

    SocketFactory sockets() {
        return new ProxySocketFactory() {
            @Override
            public Socket createSocket(String host, int port) throws IOException {
                // Requests are sent without waiting for the last one's answer, which Nagle's algorithm would undo.
                socket.setTcpNoDelay(true);
                socket.setKeepAlive(true);
                socket.connect(new InetSocketAddress(host, port), CONNECT_MILLIS);
                return socket;
            }
        };
    }

    boolean isCut() {
        return socket.isClosed();
    }

    void cut() {
        try {
            socket.close();
        } catch (IOException _) {
            // It is of no further use either way.
        }
    }

    @Override
    public TransportLayer<SMBPacket<?, ?>> createTransportLayer(
            PacketHandlers<SMBPacketData<?>, SMBPacket<?, ?>> handlers, SmbConfig config) {
        Connection connection = (Connection) handlers.getReceiver();
        PacketReceiver<SMBPacketData<?>> receiver = new PacketReceiver<>() {
            @Override
            public void handle(SMBPacketData<?> packet) throws TransportException {
                try {
                    if (packet instanceof SMB2PacketData plain && plain.isOplockBreakNotification()) {
                        markBroken(connection, plain);
                    }
                    connection.handle(packet);
                } catch (Buffer.BufferException | RuntimeException unreadable) {
                    throw new TransportException(unreadable);
                }
            }

            @Override
            public void handleError(Throwable failure) {
                // Else smbj would log off, and wait for an answer that nobody reads.
                cut();
                connection.handleError(failure);
            }
        };
        return new DirectTcpTransportFactory<SMBPacketData<?>, SMBPacket<?, ?>>()
                .createTransportLayer(
                        new PacketHandlers<>(handlers.getSerializer(), receiver, handlers.getPacketFactory()), config);
    }

    /** smbj handles a break on another thread, but whoever gets a later answer must know of it already. */
    private static void markBroken(Connection connection, SMB2PacketData packet) throws Buffer.BufferException {
        int start = packet.getDataBuffer().rpos();
        boolean ofLease = packet.getDataBuffer().readUInt16() == LEASE_BREAK_SIZE;
        packet.getDataBuffer().rpos(start);
        if (ofLease) {
            SMB2LeaseBreakNotification notice = new SMB2LeaseBreakNotification().parse(packet);
            packet.getDataBuffer().rpos(start);
            if (connection.getLeaseManager().lookup(notice.getLeaseKey()) instanceof LeaseHolder holder) {
                holder.breaksTo(notice.getNewLeaseState());
            }
        }
    }
}
