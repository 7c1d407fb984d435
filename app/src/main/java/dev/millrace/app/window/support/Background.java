package dev.millrace.app.window.support;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.InvalidPathException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javafx.application.Platform;
import org.slf4j.LoggerFactory;

/** Works off the FX thread and answers on it. Its threads are never interrupted, since they do file I/O. */
public final class Background {
    private static final ExecutorService WORKERS = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("window-", 1).factory());

    private Background() {}

    public static <T> void run(Callable<T> work, Consumer<T> done, Consumer<Problem> failed) {
        WORKERS.execute(() -> {
            try {
                T result = work.call();
                Platform.runLater(() -> done.accept(result));
            } catch (Exception | OutOfMemoryError e) {
                Problem problem = problemOf(e);
                Platform.runLater(() -> failed.accept(problem));
            }
        });
    }

    /** Work that has no result. */
    public static Callable<Boolean> doing(Runnable work) {
        return Executors.callable(work, true);
    }

    /** Unlike an animation, this does not keep the renderer awake while it waits. */
    public static void after(Duration delay, Runnable onFxThread) {
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, Platform::runLater)
                .execute(onFxThread);
    }

    public static Problem problemOf(Throwable failure) {
        return switch (failure) {
            case ProblemException known -> known.problem();
            // FXML wraps what a handler throws twice, and the wrappers say nothing about it.
            case Exception wrapper
            when wrapper.getCause() instanceof InvocationTargetException call ->
                problemOf(Objects.requireNonNull(call.getCause()));
            case UncheckedIOException wrapped -> problemOf(Objects.requireNonNull(wrapped.getCause()));
            case IOException io ->
                ProblemException.io(text("problem.usingFile"), io).problem();
            case InvalidPathException bad ->
                Code.INVALID_ARGUMENT.problem(text("problem.badPath", bad.getReason()), text("problem.badPath.remedy"));
            default -> unexpected(failure);
        };
    }

    // The exception's own text may quote a row, so only its class and its stack are told.
    private static Problem unexpected(Throwable failure) {
        String kind = failure.getClass().getName();

        LoggerFactory.getLogger(Background.class).error("Unexpected failure in the window", withoutText(failure));
        return Code.INTERNAL_ERROR.problem(text("problem.internal", kind), text("problem.internal.remedy"));
    }

    private static Throwable withoutText(Throwable failure) {
        Throwable cause = failure.getCause();
        Throwable stack = new Throwable(failure.getClass().getName(), cause == null ? null : withoutText(cause));
        stack.setStackTrace(failure.getStackTrace());
        return stack;
    }
}
