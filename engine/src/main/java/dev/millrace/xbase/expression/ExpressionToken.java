package dev.millrace.xbase.expression;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;

/**
 * One token of an expression.
 *
 * @param position where it starts, counting from 1
 */
record ExpressionToken(Kind kind, String text, int position) {
    enum Kind {
        NAME,
        NUMBER,
        /** In single quotes. */
        TEXT,
        /** In double quotes or brackets: a text in xBase, a column in SQL. */
        QUOTED,
        /** In backticks. */
        COLUMN,
        /** In braces. */
        DATE,
        /** After a colon. */
        VALUE,
        SYMBOL,
        END
    }

    /** Whether this is the given symbol or bare word. */
    boolean is(String word) {
        return (kind == Kind.SYMBOL || kind == Kind.NAME) && text.equalsIgnoreCase(word);
    }

    /** The error for a fault at this token. Whoever compiles the expression adds which one it is. */
    ProblemException fault(String what, String remedy) {
        return Code.BAD_EXPRESSION.exception("%s at position %d".formatted(what, position), remedy);
    }
}
