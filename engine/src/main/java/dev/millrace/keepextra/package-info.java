/** Feeds tables that another program writes to as well, whose own rows are never counted or deleted. */
@NullMarked
package dev.millrace.keepextra;

import org.jspecify.annotations.NullMarked;
