/** Reads and writes DBF and ADT tables with their memo files. It takes no locks and knows no indexes. */
@NullMarked
package dev.millrace.xbase.table;

import org.jspecify.annotations.NullMarked;
