package dev.millrace.runtime.service;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Replication;
import dev.millrace.api.ServiceStatus.State;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.state.DictionaryLock;
import dev.millrace.state.UnexpectedFailures;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One dictionary in the service's process. A failure, as of a share that is not up yet, holds back no other. */
final class ServedDictionary implements AutoCloseable {
    private static final Duration RETRY_AFTER = Duration.ofSeconds(5);

    private final Millrace millrace;
    private final Disk disk;
    private final ServiceManager manager;
    private final Path dictionary;
    private @Nullable Engine engine;
    private ServiceAnswer last = new ServiceAnswer("", Instant.EPOCH, State.STOPPED, List.of());

    ServedDictionary(Millrace millrace, Disk disk, ServiceManager manager, Path dictionary) {
        this.millrace = millrace;
        this.disk = disk;
        this.manager = manager;
        this.dictionary = dictionary;
    }

    /** Reads the order, follows it, and answers if there is something new to say. */
    void step() {
        Instant now = Instant.now();
        boolean due = now.isAfter(last.at().plus(RETRY_AFTER)) || now.isBefore(last.at());
        ServiceOrder order;
        try {
            order = ServiceOrder.fileOf(disk, dictionary).read().orElseThrow(this::closeAsGone);
        } catch (ProblemException unreadable) {
            // An engine that runs reports its own troubles with the state.
            if (engine == null && (due || last.state() != State.FAILED)) {
                Problem problem =
                        ReachProof.unreachable(manager, unreadable.problem(), StateFolder.of(dictionary), true);
                answer(new ServiceAnswer("", now, State.FAILED, List.of(problem)));
            }
            return;
        }
        boolean fresh = !order.id().equals(last.order());
        if (fresh || last.state() == State.WAITING || (last.state() == State.FAILED && order.run() && due)) {
            ServiceAnswer answer = follow(order, now);
            if (fresh || answer.state() != State.WAITING || last.state() != State.WAITING) {
                answer(answer);
            }
        }
    }

    @Override
    public void close() {
        Engine closing = engine;
        engine = null;
        if (closing != null) {
            closing.close();
        }
    }

    private ServiceAnswer follow(ServiceOrder order, Instant now) {
        try {
            ReachProof.Result proof = order.prove()
                    ? ReachProof.of(disk, manager, dictionary)
                    : new ReachProof.Result(List.of(), List.of());
            if (!proof.refusals().isEmpty()) {
                return new ServiceAnswer(order.id(), now, State.FAILED, proof.refusals());
            }
            if (!order.run()) {
                close();
                return new ServiceAnswer(order.id(), now, State.STOPPED, proof.warnings());
            }
            if (tryOwn()) {
                return new ServiceAnswer(order.id(), now, State.RUNNING, proof.warnings());
            }
            Problem taken = Code.DICTIONARY_IN_USE.problem(
                    "Another Millrace has %s open.".formatted(dictionary),
                    "The service takes over when that one closes it.");
            return new ServiceAnswer(
                    order.id(),
                    now,
                    State.WAITING,
                    Stream.concat(Stream.of(taken), proof.warnings().stream()).toList());
        } catch (RuntimeException failure) {
            return new ServiceAnswer(
                    order.id(),
                    now,
                    State.FAILED,
                    List.of(UnexpectedFailures.of(failure).problem()));
        }
    }

    private boolean tryOwn() {
        if (engine == null) {
            if (DictionaryLock.isTaken(disk, StateFolder.of(dictionary))) {
                return false;
            }
            Engine opened = millrace.open(dictionary);
            if (opened.isAttached()) {
                opened.close();
                return false;
            }
            engine = opened;
        }
        engine.replication().start(Replication.DEFAULT_INTERVAL);
        return true;
    }

    private ProblemException closeAsGone() {
        close();
        return Code.NOT_FOUND.exception("It finds no order in %s.".formatted(StateFolder.of(dictionary)), "");
    }

    private void answer(ServiceAnswer answer) {
        if (answer.state() != last.state() || !answer.problems().equals(last.problems())) {
            LoggerFactory.getLogger(ServedDictionary.class)
                    .info("{}: {} {}", dictionary, answer.state(), answer.problems());
        }
        // An answer that cannot be written is made again at the next step.
        ServiceAnswer.fileOf(disk, manager, dictionary).write(answer);
        last = answer;
    }
}
