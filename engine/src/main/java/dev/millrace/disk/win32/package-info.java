/** The calls of 64-bit Windows that Java lacks, or whose failures it tells apart only by translated text. */
@NullMarked
package dev.millrace.disk.win32;

import org.jspecify.annotations.NullMarked;
