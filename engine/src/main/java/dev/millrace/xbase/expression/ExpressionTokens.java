package dev.millrace.xbase.expression;

import dev.millrace.xbase.expression.eval.Language;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits an expression into tokens, and keeps the parser's position among them. */
final class ExpressionTokens {
    private static final Pattern SYMBOL = Pattern.compile(
            "\\.(?:AND|OR|NOT|NULL|[TFYN])\\.|->|\\*\\*|==|!=|<>|<=|>=|=<|=>|\\|\\||[-+*/%^=#<>$!(),]",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern NUMBER = Pattern.compile("\\d{1,100}(?:\\.\\d{1,100})?|\\.\\d{1,100}");
    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{M}\\p{N}_]*");
    private static final Pattern DOT = Pattern.compile("\\.");

    private final String source;
    private final Language language;
    private final List<ExpressionToken> tokens = new ArrayList<>();
    private int next;

    ExpressionTokens(String source, Language language) {
        this.source = source;
        this.language = language;
        int at = 0;
        while (at < source.length()) {
            char first = source.charAt(at);
            at = switch (first) {
                case '\'' -> enclosed(at, ExpressionToken.Kind.TEXT, '\'');
                case '"' -> enclosed(at, ExpressionToken.Kind.QUOTED, '"');
                case '[' -> enclosed(at, ExpressionToken.Kind.QUOTED, ']');
                case '`' -> enclosed(at, ExpressionToken.Kind.COLUMN, '`');
                case '{' -> enclosed(at, ExpressionToken.Kind.DATE, '}');
                case ':' -> language == Language.FILTER ? value(at) : bare(at);
                default -> Character.isWhitespace(first) || Character.isSpaceChar(first) ? at + 1 : bare(at);
            };
        }
        tokens.add(new ExpressionToken(ExpressionToken.Kind.END, "", source.length() + 1));
    }

    ExpressionToken peek() {
        return peek(0);
    }

    /** The token at a distance from the next one, or the nearest that there is. */
    ExpressionToken peek(int distance) {
        return tokens.get(Math.clamp(next + distance, 0, tokens.size() - 1));
    }

    ExpressionToken take() {
        ExpressionToken token = peek();
        next++;
        return token;
    }

    boolean sees(String... words) {
        return Arrays.stream(words).anyMatch(peek()::is);
    }

    boolean skip(String... words) {
        boolean seen = sees(words);
        if (seen) {
            next++;
        }
        return seen;
    }

    void expect(String word) {
        if (!skip(word)) {
            throw peek().fault("\"%s\" is missing".formatted(word), "Add it, or correct what comes before.");
        }
    }

    private int enclosed(int start, ExpressionToken.Kind kind, char closer) {
        StringBuilder text = new StringBuilder();
        int from = start + 1;
        while (true) {
            int end = source.indexOf(closer, from);
            if (end < 0) {
                throw new ExpressionToken(kind, "", start + 1)
                        .fault(
                                "a closing %c is missing for the opening one".formatted(closer),
                                "Close it. Write a quote inside a text twice.");
            }
            text.append(source, from, end);
            if (language == Language.INDEX || !source.startsWith(String.valueOf(closer), end + 1)) {
                tokens.add(new ExpressionToken(kind, text.toString(), start + 1));
                return end + 1;
            }
            text.append(closer);
            from = end + 2;
        }
    }

    private int value(int colon) {
        Matcher name = NAME.matcher(source).region(colon + 1, source.length());
        if (!name.lookingAt()) {
            return bare(colon);
        }
        tokens.add(new ExpressionToken(ExpressionToken.Kind.VALUE, name.group(), colon + 1));
        return name.end();
    }

    private int bare(int start) {
        if (matched(start, SYMBOL, ExpressionToken.Kind.SYMBOL)
                || matched(start, NUMBER, ExpressionToken.Kind.NUMBER)
                || matched(start, NAME, ExpressionToken.Kind.NAME)
                || matched(start, DOT, ExpressionToken.Kind.SYMBOL)) {
            return start + tokens.getLast().text().length();
        }
        throw new ExpressionToken(ExpressionToken.Kind.SYMBOL, "", start + 1)
                .fault(
                        "the character %c means nothing".formatted(source.charAt(start)),
                        "Remove it. Text goes in plain 'single quotes'.");
    }

    private boolean matched(int start, Pattern pattern, ExpressionToken.Kind kind) {
        Matcher matcher = pattern.matcher(source).region(start, source.length());
        return matcher.lookingAt() && tokens.add(new ExpressionToken(kind, matcher.group(), start + 1));
    }
}
