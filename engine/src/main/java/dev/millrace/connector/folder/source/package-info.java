/** Finds the changes in a folder of tables that any program writes, by comparing each table with its shadow. */
@NullMarked
package dev.millrace.connector.folder.source;

import org.jspecify.annotations.NullMarked;
