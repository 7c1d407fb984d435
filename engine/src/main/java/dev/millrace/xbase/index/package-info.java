/** CDX and NTX index files: finding, reading, checking, keeping up and building them. */
@NullMarked
package dev.millrace.xbase.index;

import org.jspecify.annotations.NullMarked;
