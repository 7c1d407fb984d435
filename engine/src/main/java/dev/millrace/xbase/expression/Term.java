package dev.millrace.xbase.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A compiled part of an expression.
 *
 * @param column the position of the column that the term is, or -1 for any other term
 * @param literal the value, if it was written out
 */
record Term(
        Type type,
        Evaluation evaluation,
        int column,
        @Nullable Object literal) {
    interface Evaluation {
        @Nullable
        Object in(Scope scope);
    }

    interface Strict {
        @Nullable
        Object of(Arguments arguments);
    }

    Term(Type type, Evaluation evaluation) {
        this(type, evaluation, -1, null);
    }

    static Term literal(Type type, Object value) {
        return new Term(type, _ -> value, -1, value);
    }

    /** A term that is null as soon as one of its operands is. */
    static Term strict(Type type, List<Term> operands, Strict body) {
        Term[] terms = operands.toArray(Term[]::new);
        return new Term(type, scope -> {
            Object[] values = new Object[terms.length];
            for (int i = 0; i < terms.length; i++) {
                Object value = terms[i].in(scope);
                if (value == null) {
                    return null;
                }
                values[i] = value;
            }
            return body.of(new Arguments(scope, values));
        });
    }

    @Nullable
    Object in(Scope scope) {
        return evaluation.in(scope);
    }
}
