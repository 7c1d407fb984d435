/** One evaluator for xBase expressions, which serves both index keys and article filters. */
@NullMarked
package dev.millrace.xbase.expression;

import org.jspecify.annotations.NullMarked;
