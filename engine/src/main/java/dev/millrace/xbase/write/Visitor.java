package dev.millrace.xbase.write;

import java.io.IOException;

/** A consumer that may read and write files. */
public interface Visitor<T> {
    void visit(T item) throws IOException;
}
