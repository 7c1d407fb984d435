package dev.millrace.connector.receiver;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.connector.receiver.ReceiverProtocol.Greeting;
import dev.millrace.connector.receiver.ReceiverProtocol.Login;
import dev.millrace.connector.receiver.ReceiverProtocol.Request;
import dev.millrace.net.HostPort;
import dev.millrace.net.SocketDeadline;
import dev.millrace.net.Sockets;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** A sender's end of one connection. It waits only for the answers to questions. */
final class SenderConnection implements AutoCloseable {
    interface Reading<T> {
        T of(List<Row> rows, FrameReader result) throws ProtocolException;
    }

    private final String place;
    private final FrameChannel wire;
    private final ReceiverLimits limits;
    private final Greeting greeting;
    private long sent;
    // Replies up to this request are about work that has been given up.
    private long givenUp = -1;

    SenderConnection(HostPort address, PairingToken token, Login login, Executor threads, ReceiverLimits limits) {
        this.limits = limits;
        place = address.toString();
        wire = connect(address, PinnedTls.ofSender(token));
        wire.start(threads);
        try {
            wire.send(new FrameWriter()
                    .integer(ReceiverProtocol.VERSION)
                    .bytes(token.secret())
                    .json(login)
                    .frame());
            greeting = await((_, result) -> result.json(Greeting.class));
        } catch (IOException e) {
            throw lost(e);
        } catch (ProblemException refused) {
            close();
            throw refused;
        }
    }

    Greeting greeting() {
        return greeting;
    }

    boolean isOpen() {
        return wire.isOpen();
    }

    /** Sends a write, and throws if word has come that an earlier one failed. */
    void tell(Request request, Consumer<FrameWriter> arguments) {
        if (request == Request.BEGIN || request == Request.ROLLBACK) {
            givenUp = sent;
        }
        try {
            for (byte[] frame; (frame = wire.receive(Duration.ZERO)) != null; ) {
                FrameReader.require(!isAwaited(new FrameReader(frame)));
            }
            send(request, arguments);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    <T> T ask(Request request, Consumer<FrameWriter> arguments, Reading<T> reading) {
        try {
            send(request, arguments);
            return await(reading);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    @Override
    public void close() {
        wire.close();
    }

    private FrameChannel connect(HostPort address, PinnedTls tls) {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try (SocketDeadline _ = new SocketDeadline(socket, limits.login())) {
            socket.connect(address.resolve());
            return new FrameChannel(socket, tls, limits);
        } catch (IOException e) {
            Sockets.cut(socket);
            if (e.getCause() instanceof PinnedTls.WrongKeyException) {
                throw PairingToken.refusal(
                        "The server at %s does not have the key that the token names: it is another one, or its token was renewed."
                                .formatted(place));
            }
            throw Code.TARGET_UNREACHABLE.exception(
                    "The receiver at %s cannot be reached: %s.".formatted(place, reason(e)),
                    "Check the address, the network, and that millrace receive runs there with --listen. After many failed logins it hangs up for a minute.");
        }
    }

    private void send(Request request, Consumer<FrameWriter> arguments) throws IOException {
        FrameWriter out = new FrameWriter().number(sent + 1).tag(ReceiverProtocol.REQUESTS.indexOf(request));
        arguments.accept(out);
        sent++;
        wire.send(out.frame());
    }

    /** It waits as long as the receiver's pulses come, since an index may take an hour to build. */
    private <T> T await(Reading<T> reading) throws IOException {
        List<Row> rows = new ArrayList<>();
        while (true) {
            byte[] frame = wire.receive(limits.idle());
            if (frame != null) {
                FrameReader in = new FrameReader(frame);
                if (isAwaited(in) && !rows.addAll(in.rows())) {
                    return reading.of(rows, in);
                }
            }
        }
    }

    /** Reads the head of a reply, and throws the failure in it. */
    private boolean isAwaited(FrameReader reply) throws ProtocolException {
        long number = reply.number();
        if (number <= givenUp) {
            return false;
        }
        Problem problem = reply.optional(Problem.class).orElse(null);
        if (problem != null) {
            FrameReader.require(problem.code() != null);
            givenUp = sent;
            throw problem.code()
                    .exception("The receiver at %s: %s".formatted(place, problem.message()), problem.remedy())
                    .inTable(reply.hasMore() ? new String(reply.bytes(), StandardCharsets.UTF_8) : "");
        }
        FrameReader.require(number == sent);
        return true;
    }

    private ProblemException lost(IOException cause) {
        close();
        return Code.TARGET_UNREACHABLE.exception(
                "The link to the receiver at %s was lost: %s.".formatted(place, reason(cause)),
                "Millrace connects again, and goes on from the target's checkpoint.");
    }

    private static String reason(IOException cause) {
        return switch (cause) {
            case ProtocolException garbled -> String.valueOf(garbled.getMessage());
            case UnknownHostException _ -> "its name is unknown";
            case ConnectException _, NoRouteToHostException _ -> "nothing answers there";
            case SocketTimeoutException _ -> "it has gone silent";
            default -> "it hung up, or did not answer in time";
        };
    }
}
