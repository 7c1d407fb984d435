package dev.millrace.bench.endure;

import java.util.List;

/** A program that writes to a source, and keeps the models of its tables. */
interface Workload {
    List<Model> models();

    /** Does one piece of work. */
    void step() throws Exception;

    /** Finds out what became of work whose outcome is unknown. Returns false if it cannot tell yet. */
    default boolean settle() {
        return true;
    }
}
