package dev.millrace.xbase.index;

import dev.millrace.change.Row;

/** A record as tags see it. */
record NumberedRow(int number, Row row, boolean deleted) {}
