package dev.millrace.app.window.support;

import java.text.MessageFormat;
import java.util.Arrays;
import java.util.ListResourceBundle;
import java.util.ResourceBundle;

/** The window's texts, which lie in one file for each group of screens. */
public final class Words {
    public static final ResourceBundle BUNDLE =
            join("shell", "monitor", "setup", "repair", "cutover", "conflicts", "history");

    private Words() {}

    private static ResourceBundle join(String... parts) {
        Object[][] texts = Arrays.stream(parts)
                .map(part -> ResourceBundle.getBundle("dev.millrace.app.window.messages." + part))
                .flatMap(part -> part.keySet().stream().map(key -> new Object[] {key, part.getString(key)}))
                .toArray(Object[][]::new);
        return new ListResourceBundle() {
            @Override
            protected Object[][] getContents() {
                return texts;
            }
        };
    }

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
