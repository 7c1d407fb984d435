/** The dictionary in OpenADS's form, and what we keep beside it: extra settings, a copy of the definitions, passwords. */
@NullMarked
package dev.millrace.catalog;

import org.jspecify.annotations.NullMarked;
