/** A folder of tables as the target of a subscription. */
@NullMarked
package dev.millrace.connector.folder.target;

import org.jspecify.annotations.NullMarked;
