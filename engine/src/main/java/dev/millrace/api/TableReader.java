package dev.millrace.api;

import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.util.List;

/** Reads a table file by record number, while other programs use it. Between calls it keeps no file open. */
public interface TableReader {
    /** One record, deleted or not. Record numbers start at 1. */
    record Entry(long number, boolean deleted, Row row) {}

    TableSchema schema();

    /** Deleted records included. */
    long recordCount();

    List<Entry> read(long firstNumber, int count);
}
