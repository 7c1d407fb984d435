package dev.millrace.xbase.expression;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.xbase.expression.eval.EvaluationInput;
import dev.millrace.xbase.expression.eval.Language;
import dev.millrace.xbase.expression.eval.Term;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compiles the text of an expression by recursive descent, from the loosest operator to the tightest. */
final class ExpressionParser {
    record Parsed(Term term, Set<EvaluationInput> inputs) {}

    private static final int MAX_SOURCE_LENGTH = 1_000_000;
    private static final int MAX_DEPTH = 128;
    private static final String[] RELATIONS = {"=", "==", "!=", "<>", "#", "<", "<=", ">", ">=", "=<", "=>", "$"};

    private final ExpressionTokens tokens;
    private final Language language;
    private final OperandCompiler operands;
    private final Comparisons comparisons;
    private final Set<EvaluationInput> inputs = EnumSet.noneOf(EvaluationInput.class);
    private int depth;

    private ExpressionParser(String source, Language language, ColumnReferences columns, @Nullable NamedValues values) {
        this.tokens = new ExpressionTokens(source, language);
        this.language = language;
        this.operands = new OperandCompiler(tokens, language, columns, values);
        this.comparisons = new Comparisons(language);
    }

    /** {@code what} names the expression in errors, such as "The filter on ORDERS". */
    static Parsed parse(String source, Language language, ColumnReferences columns, boolean condition, String what) {
        return parse(source, language, columns, null, condition, what);
    }

    /** With null for {@code values}, the expression may name none. */
    static Parsed parse(
            String source,
            Language language,
            ColumnReferences columns,
            @Nullable NamedValues values,
            boolean condition,
            String what) {
        if (source.length() > MAX_SOURCE_LENGTH) {
            throw Code.LIMIT_EXCEEDED.exception(
                    "%s is longer than %d characters.".formatted(what, MAX_SOURCE_LENGTH), "Shorten it.");
        }
        try {
            return new ExpressionParser(source, language, columns, values).whole(condition);
        } catch (ProblemException e) {
            throw e.code()
                    .exception(
                            "%s cannot be evaluated: %s."
                                    .formatted(what, e.problem().message()),
                            e.problem().remedy());
        }
    }

    private Parsed whole(boolean condition) {
        ExpressionToken first = tokens.peek();
        Term term = or();
        if (tokens.peek().kind() != ExpressionToken.Kind.END) {
            throw tokens.peek()
                    .fault("what follows the expression is unexpected", "Remove it, or put an operator before it.");
        }
        return new Parsed(condition ? Logic.condition(first, term) : term, Set.copyOf(inputs));
    }

    private Term or() {
        return junction(this::and, true, ".OR.", "OR");
    }

    private Term and() {
        return junction(this::not, false, ".AND.", "AND");
    }

    private Term junction(Supplier<Term> operand, boolean decisive, String... words) {
        ExpressionToken start = tokens.peek();
        Term first = operand.get();
        if (!tokens.sees(words)) {
            return first;
        }
        List<Term> terms = new ArrayList<>(List.of(Logic.condition(start, first)));
        while (tokens.skip(words)) {
            terms.add(Logic.condition(tokens.peek(), operand.get()));
        }
        return Logic.junction(terms, decisive);
    }

    private Term not() {
        return tokens.skip(".NOT.", "NOT", "!")
                ? Logic.not(Logic.condition(tokens.peek(), nested(this::not)))
                : comparison();
    }

    private Term comparison() {
        OperandCompiler.Mark start = operands.mark();
        Term left = sum();
        Term result;
        if (tokens.sees(RELATIONS)) {
            ExpressionToken relation = tokens.take();
            Term right = sum();
            result = comparisons.relate(relation, operands.facing(left, right), operands.facing(right, left));
        } else if (language == Language.FILTER && tokens.sees("IS", "NOT", "IN", "BETWEEN", "LIKE")) {
            result = predicate(left);
        } else {
            return left;
        }
        operands.refuseMistypedColumn(start);
        return result;
    }

    private Term predicate(Term subject) {
        boolean is = tokens.skip("IS");
        boolean negated = tokens.skip("NOT");
        ExpressionToken word = tokens.peek();
        Term test;
        if (is) {
            test = state(subject);
        } else if (tokens.skip("IN")) {
            List<Term> choices = list();
            test = comparisons.in(
                    word,
                    choices.isEmpty() ? subject : operands.facing(subject, choices.getFirst()),
                    choices.stream()
                            .map(choice -> operands.facing(choice, subject))
                            .toList());
        } else if (tokens.skip("BETWEEN")) {
            Term low = sum();
            tokens.expect("AND");
            test = comparisons.between(
                    word,
                    operands.facing(subject, low),
                    operands.facing(low, subject),
                    operands.facing(sum(), subject));
        } else {
            tokens.expect("LIKE");
            test = Comparisons.like(word, subject, sum(), tokens.skip("ESCAPE") ? sum() : null);
        }
        return negated ? Logic.not(test) : test;
    }

    private Term state(Term subject) {
        if (tokens.sees("TRUE", "FALSE")) {
            return Logic.is(
                    Logic.condition(tokens.peek(), subject), tokens.take().is("TRUE"));
        }
        tokens.expect("NULL");
        return operands.isNull(subject);
    }

    private Term sum() {
        return chain(this::product, "+", "-", "||");
    }

    private Term product() {
        return chain(this::power, "*", "/", "%");
    }

    private Term power() {
        return chain(this::signed, "^", "**");
    }

    private Term chain(Supplier<Term> operand, String... symbols) {
        int outerDepth = depth;
        Term term = operand.get();
        while (tokens.sees(symbols)) {
            // Evaluation recurses once for each link.
            descend();
            term = Arithmetic.apply(tokens.take(), language, term, operand.get());
        }
        depth = outerDepth;
        return term;
    }

    private Term signed() {
        if (tokens.sees("-", "+")) {
            return Arithmetic.sign(tokens.take(), nested(this::signed));
        }
        if (tokens.skip("(")) {
            Term inner = nested(this::or);
            tokens.expect(")");
            return inner;
        }
        if (tokens.peek().kind() == ExpressionToken.Kind.NAME && tokens.peek(1).is("(")) {
            Functions function = new Functions(language, tokens.take(), list());
            inputs.addAll(function.inputs());
            return function.call();
        }
        return operands.next();
    }

    private List<Term> list() {
        tokens.expect("(");
        List<Term> terms = new ArrayList<>();
        if (!tokens.sees(")")) {
            do {
                terms.add(nested(this::or));
            } while (tokens.skip(","));
        }
        tokens.expect(")");
        return terms;
    }

    private Term nested(Supplier<Term> inner) {
        descend();
        Term term = inner.get();
        depth--;
        return term;
    }

    private void descend() {
        if (++depth > MAX_DEPTH) {
            throw tokens.peek().fault("it is nested more than %d deep".formatted(MAX_DEPTH), "Simplify it.");
        }
    }
}
