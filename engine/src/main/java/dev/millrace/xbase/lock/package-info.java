/** The byte ranges by which xBase programs share a table, its memo file and its indexes. */
@NullMarked
package dev.millrace.xbase.lock;

import org.jspecify.annotations.NullMarked;
