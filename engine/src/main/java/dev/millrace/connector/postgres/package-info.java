/** PostgreSQL as a source, through logical replication and {@code pgoutput}. Start at {@link dev.millrace.connector.postgres.PostgresSource}. */
@NullMarked
package dev.millrace.connector.postgres;

import org.jspecify.annotations.NullMarked;
