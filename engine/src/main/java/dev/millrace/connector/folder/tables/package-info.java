/** The Java table API: a dictionary's own tables, written through the journal and captured as whole transactions. */
@NullMarked
package dev.millrace.connector.folder.tables;

import org.jspecify.annotations.NullMarked;
