package dev.millrace.app.window.wizard;

import dev.millrace.api.MirrorPlan;
import dev.millrace.app.window.connection.TypedAddress;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.ShellWords;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A plan as a line for a POSIX shell. The passwords stay out. */
final class MirrorCommandLine {
    private final List<String> words = new ArrayList<>(List.of("millrace", "mirror"));

    private MirrorCommandLine() {}

    /** {@code source} is the plan's, without the password that the plan carries in it. */
    static String of(String source, MirrorPlan plan) {
        return new MirrorCommandLine().write(source, plan);
    }

    private String write(String source, MirrorPlan plan) {
        words.add(Formats.address(source));
        words.add(
                plan.historyOnly()
                        ? "--history-only"
                        : Formats.address(TypedAddress.withUser(plan.target(), plan.user())));
        plan.excluded().forEach(table -> option("--exclude", table));
        plan.keys().forEach((table, key) -> option("--key", table + "=" + String.join(",", key)));
        plan.rules()
                .forEach((dirt, rule) -> option(
                        "--rule", (dirt + "=" + rule).toLowerCase(Locale.ROOT).replace('_', '-')));
        flag("--two-way", plan.twoWay());
        if (plan.conflicts() != null) {
            option("--conflicts", plan.conflicts().text());
        }
        flag("--keep-extra", plan.keepExtra());
        flag("--changes-only", plan.changesOnly());
        if (!plan.encoding().isEmpty()) {
            option("--encoding", plan.encoding());
        }
        plan.tableEncodings().forEach((table, name) -> option("--encoding", table + "=" + name));
        return ShellWords.line(words);
    }

    private void option(String name, String value) {
        words.addAll(List.of(name, value));
    }

    private void flag(String name, boolean set) {
        if (set) {
            words.add(name);
        }
    }
}
