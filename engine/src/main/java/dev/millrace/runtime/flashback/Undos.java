package dev.millrace.runtime.flashback;

import dev.millrace.api.Flashback;
import dev.millrace.api.Tables;
import dev.millrace.api.Undo;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.flashback.Past;
import dev.millrace.flashback.undo.SpanUndo;
import dev.millrace.flashback.undo.TargetEditor;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.registry.SourceEndpoint;
import dev.millrace.runtime.subscription.CaptureRunner;
import dev.millrace.runtime.thread.Scheduler;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.SourceEditor;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.state.Actor;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the undo of a span, and lends it the engine's capture and threads. */
record Undos(Past past, Tables tables, Path state, CaptureRunner capture, Scheduler scheduler)
        implements SpanUndo.Host {

    /** Tables that can be edited have a journal of their own. Any other source is written as a two-way hub is. */
    Undo of(Flashback.Span span) {
        SourceEditor editor = tables instanceof SourceEditor own
                ? own
                : new TargetEditor(past.context(), this::connect, this::captureAll);
        return new SpanUndo(past, editor, this, span);
    }

    @Override
    public void captureAll() {
        capture.captureAll();
    }

    @Override
    public void rest(Duration time) {
        scheduler.rest(time);
    }

    @Override
    public Undo.Report uninterrupted(Supplier<Undo.Report> work) {
        String user = Actor.current();
        AtomicReference<Undo.@Nullable Report> report = new AtomicReference<>();
        scheduler.inParallel(List.of(work), _ -> {
            try (Actor.Scope _ = Actor.actAs(user)) {
                report.set(work.get());
            }
        });
        return Objects.requireNonNull(report.get());
    }

    private TwoWayTarget connect() {
        SourceContext context = past.context();
        SourceEndpoint source = SourceEndpoint.stored(context.disk(), state);
        UUID id = UUID.nameUUIDFromBytes(("undo " + context.queue().id()).getBytes(StandardCharsets.UTF_8));
        // As a copy of itself, it keeps its schemas, and its triggers do not add to what they did in the span.
        String typed = source.address().address();
        TargetAddress address = new TargetAddress(
                Connectors.target(typed).withDefaults(typed, source.connector().dialect(), true),
                source.address().password());
        return source.connector().openHub(context.disk(), context.clock(), address, state, id.toString());
    }
}
