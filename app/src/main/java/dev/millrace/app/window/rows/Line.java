package dev.millrace.app.window.rows;

import dev.millrace.api.TableReader;
import org.jspecify.annotations.Nullable;

/**
 * A line of the grid.
 *
 * @param number the record number, or for a row that is still to be added, a negative one
 * @param stored null for such a row
 */
record Line(long number, TableReader.@Nullable Entry stored) {}
