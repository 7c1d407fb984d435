package dev.millrace.connector.jdbc;

/**
 * A column as the database describes it.
 *
 * @param sql its quoted name
 * @param declared its type in the database's words
 * @param collation empty for a column that holds no text, or compares it in the usual way
 * @param fallback the expression for its default, or empty
 * @param counter where its automatic numbers come from, in a form that the dialect reads, or empty
 */
record StoredColumn(
        String name,
        String sql,
        SqlType type,
        String declared,
        String collation,
        boolean required,
        boolean computed,
        String fallback,
        String counter) {

    boolean counts() {
        return !counter.isEmpty();
    }

    /** Whether an insert may leave it out. */
    boolean fillsItself() {
        return !required || computed || counts() || !fallback.isEmpty();
    }

    /** Whether a single value may be large. */
    boolean isBulky() {
        return switch (type) {
            case SqlType.Text text -> text.limit() > 1000;
            case SqlType.Binary bytes -> bytes.limit() > 1000;
            case SqlType.Flexible flexible -> flexible.untyped();
            default -> false;
        };
    }
}
