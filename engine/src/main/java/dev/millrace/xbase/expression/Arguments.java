package dev.millrace.xbase.expression;

import dev.millrace.change.Code;

/** The values of a function's or operator's operands, whose types were checked when it was compiled. */
final class Arguments {
    /** No xBase field is longer, and the bound keeps a typing slip from filling the heap. */
    private static final int LONGEST_TEXT = 65_535;

    private final Scope scope;
    private final Object[] values;

    Arguments(Scope scope, Object[] values) {
        this.scope = scope;
        this.values = values;
    }

    Scope scope() {
        return scope;
    }

    boolean has(int position) {
        return position < values.length;
    }

    Object value(int position) {
        return values[position];
    }

    String text(int position) {
        return (String) values[position];
    }

    Numeral number(int position) {
        return (Numeral) values[position];
    }

    int whole(int position) {
        return (int) number(position).value().doubleValue();
    }

    /** A count of characters to make. */
    int length(int position) {
        return bounded(Math.max(0, whole(position)));
    }

    long moment(int position) {
        return (Long) values[position];
    }

    static int bounded(long length) {
        if (length > LONGEST_TEXT) {
            throw Code.BAD_EXPRESSION.exception(
                    "An expression makes a text of more than %d characters.".formatted(LONGEST_TEXT),
                    "Correct the length or count that it gives.");
        }
        return (int) length;
    }
}
