package dev.millrace.app.window.support;

import java.text.MessageFormat;
import java.util.ResourceBundle;

/** The resource bundle. */
public final class Words {
    public static final ResourceBundle BUNDLE = ResourceBundle.getBundle("dev.millrace.app.window.messages");

    private Words() {}

    public static String text(String key, Object... arguments) {
        String pattern = BUNDLE.getString(key);
        return arguments.length == 0 ? pattern : MessageFormat.format(pattern, arguments);
    }

    /** A constant's name for a person, under a key such as {@code Decision.Kind.RETRY}. */
    public static String text(Enum<?> constant) {
        Class<?> type = constant.getDeclaringClass();
        String name = type.getName().substring(type.getPackageName().length() + 1);
        return text(name.replace('$', '.') + "." + constant.name());
    }
}
