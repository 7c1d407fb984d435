package dev.millrace.state;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The account for which a thread works: an attached process's while its call runs, and otherwise our own. */
public final class Actor {
    private static final ThreadLocal<@Nullable String> CALLER = new ThreadLocal<>();

    /** Ends the work for another account. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    private Actor() {}

    public static String current() {
        String caller = CALLER.get();
        return caller == null ? System.getProperty("user.name", "") : caller;
    }

    /** Until the scope is closed, this thread works for the given account. */
    public static Scope actAs(String user) {
        String before = CALLER.get();
        CALLER.set(user);
        return () -> CALLER.set(before);
    }

    /** Does work that no account asked for. */
    public static <T> T unasked(Supplier<T> work) {
        try (Scope _ = actAs("")) {
            return work.get();
        }
    }
}
