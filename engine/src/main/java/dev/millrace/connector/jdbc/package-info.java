/** Targets that are SQL databases: PostgreSQL, MariaDB and SQLite. */
@NullMarked
package dev.millrace.connector.jdbc;

import org.jspecify.annotations.NullMarked;
