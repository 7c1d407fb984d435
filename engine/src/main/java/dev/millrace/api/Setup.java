package dev.millrace.api;

import dev.millrace.change.Problem;
import java.util.List;
import java.util.Optional;

/** Reads and edits what a dictionary defines. */
public interface Setup {
    /** The same object until something changes. Does no I/O. */
    Definitions definitions();

    /** Makes the edits in order and saves them, all or none. */
    void apply(List<Edit> edits);

    default void apply(Edit edit) {
        apply(List.of(edit));
    }

    /** Why {@link #apply} would refuse the edits, if it would. Changes nothing. */
    Optional<Problem> check(List<Edit> edits);

    /** Stores a subscription's password where only the owner can read it. Empty removes it. */
    void setPassword(String subscription, String password);

    boolean hasPassword(String subscription);

    /** Brings back the definitions that another program has dropped from the dictionary. */
    void restoreVanished();

    /** Accepts that those definitions are gone. */
    void forgetVanished();
}
