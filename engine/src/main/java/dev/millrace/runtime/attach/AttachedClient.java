package dev.millrace.runtime.attach;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.Engine;
import dev.millrace.api.QueueReader;
import dev.millrace.api.Rewind;
import dev.millrace.api.Statements;
import dev.millrace.api.Table;
import dev.millrace.api.TableSession;
import dev.millrace.api.Undo;
import dev.millrace.change.Code;
import dev.millrace.state.Actor;
import dev.millrace.state.UnexpectedFailures;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Serves one attached process. What it has opened is closed when it goes, so its open transactions are rolled back. */
final class AttachedClient {
    private static final int MAX_CALLS_AT_ONCE = 64;

    /** {@code owner} is the handle of what it came from. */
    private record Exported(Object object, Class<?> type, long owner) {}

    private final ControlChannel wire;
    private final String user;
    private final Supplier<Statements> statements;
    private final Map<Long, Exported> exported = new ConcurrentHashMap<>();
    private final AtomicLong lastHandle = new AtomicLong();
    private final Semaphore calls = new Semaphore(MAX_CALLS_AT_ONCE);

    /** {@code statements} makes a console of the client's own, since one holds an open transaction. */
    AttachedClient(ControlChannel wire, String user, Engine engine, Supplier<Statements> statements) {
        this.wire = wire;
        this.user = user;
        this.statements = statements;
        exported.put(0L, new Exported(engine, Engine.class, 0));
    }

    /** Returns once the client has gone and its calls have ended. Calls run side by side, since some take hours. */
    void serve() {
        try (ExecutorService workers = Executors.newCachedThreadPool(
                Thread.ofPlatform().name("millrace-client").daemon().factory())) {
            while (true) {
                ControlChannel.Call call = wire.receive(ControlChannel.Call.class);
                calls.acquireUninterruptibly();
                workers.execute(() -> answer(call));
            }
        } catch (IOException gone) {
            wire.close();
        } finally {
            for (Exported left : exported.values()) {
                try {
                    release(left);
                } catch (RuntimeException fault) {
                    // The rest may hold locks.
                    LoggerFactory.getLogger(AttachedClient.class)
                            .warn(
                                    "After a client had left: {}",
                                    UnexpectedFailures.of(fault).problem());
                }
            }
        }
    }

    private void answer(ControlChannel.Call call) {
        try {
            try (Actor.Scope _ = Actor.actAs(user)) {
                wire.send(new ControlChannel.Reply(call.id(), invoke(call), null));
            } catch (RuntimeException | Error | ReflectiveOperationException | JacksonException fault) {
                Throwable cause =
                        fault instanceof InvocationTargetException wrapped ? wrapped.getTargetException() : fault;
                wire.send(new ControlChannel.Reply(
                        call.id(), null, UnexpectedFailures.of(cause).problem()));
            }
        } catch (IOException gone) {
            wire.close();
        } finally {
            calls.release();
        }
    }

    private @Nullable JsonNode invoke(ControlChannel.Call call) throws IOException, ReflectiveOperationException {
        Exported target = exported.get(call.handle());
        if (target == null) {
            throw Code.NOT_FOUND.exception("What was asked for has been closed.", "Open it again.");
        }
        Method method = Stream.of(target.type().getMethods())
                .filter(each -> call.version() == ControlChannel.VERSION && !Modifier.isStatic(each.getModifiers()))
                .filter(each -> ApiCodec.nameOf(each).equals(call.method())
                        && each.getParameterCount() == call.arguments().size())
                .findFirst()
                .orElseThrow(() -> Code.NOT_SUPPORTED.exception(
                        "The running engine is another release of Millrace.",
                        "Restart it, so that both are the same."));
        if (method.getName().equals("close")) {
            // A table has no close of its own, and would keep its session for as long as the client stays.
            exported.values().removeIf(each -> each.object() instanceof Table && each.owner() == call.handle());
            release(Objects.requireNonNull(exported.remove(call.handle())));
            return null;
        }
        @Nullable Object[] arguments = new Object[method.getParameterCount()];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] =
                    ApiCodec.decode(call.arguments().get(i), ApiCodec.typeOf(method.getGenericParameterTypes()[i]));
        }
        Object result = method.getReturnType() == Statements.class
                ? statements.get()
                : method.invoke(target.object(), arguments);
        return result == null ? null : export(result, ApiCodec.typeOf(method.getGenericReturnType()), call.handle());
    }

    private JsonNode export(Object result, JavaType type, long owner) throws IOException {
        if (ApiCodec.isRemote(type.getRawClass())) {
            long handle = lastHandle.incrementAndGet();
            exported.put(handle, new Exported(result, type.getRawClass(), owner));
            return ApiCodec.MAPPER.getNodeFactory().numberNode(handle);
        }
        if (result instanceof List<?> items
                && ApiCodec.isRemote(type.getContentType().getRawClass())) {
            List<JsonNode> handles = new ArrayList<>();
            for (Object item : items) {
                handles.add(export(item, type.getContentType(), owner));
            }
            return ApiCodec.MAPPER.createArrayNode().addAll(handles);
        }
        return ApiCodec.encode(result, type);
    }

    private static void release(Exported exported) {
        switch (exported.object()) {
            case TableSession session -> session.close();
            case QueueReader reader -> reader.close();
            case Rewind rewind -> rewind.close();
            case Undo undo -> undo.close();
            case Statements console -> console.execute("ROLLBACK");
            default -> {}
        }
    }
}
