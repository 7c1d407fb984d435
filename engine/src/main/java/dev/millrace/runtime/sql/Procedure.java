package dev.millrace.runtime.sql;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The procedures, with the arguments that OpenADS plans for them and, where they differ, how many SAP's take. */
enum Procedure {
    CREATE_PUBLICATION("sp_CreatePublication", "name, [comment]", 3, 3),
    DROP_PUBLICATION("sp_DropPublication", "name"),
    CREATE_ARTICLE("sp_CreateArticle", "publication, article, table, target table, identity columns, [filter]"),
    DROP_ARTICLE("sp_DropArticle", "publication, article"),
    CREATE_SUBSCRIPTION("sp_CreateSubscription", "name, publication, target, [user], [password]", 9, 10),
    DROP_SUBSCRIPTION("sp_DropSubscription", "name"),
    MODIFY_PUBLICATION("sp_ModifyPublicationProperty", "name, property, value"),
    MODIFY_ARTICLE("sp_ModifyArticleProperty", "publication, article, property, value"),
    MODIFY_SUBSCRIPTION("sp_ModifySubscriptionProperty", "name, property, value"),
    DELETE_ENTRY("sp_DeleteReplicationEntry", "kind, name"),
    ENTRY_DETAILS("sp_GetReplicationEntryDetails", "[kind], [name]", 4, 4),
    PROCESS_QUEUES("sp_ProcessReplicationQueues", "", 1, 1),
    TEST_CONNECTION("sp_TestReplicationConnection", "target, [user], [password]"),
    SET_COLUMN_RULE("sp_SetColumnRule", "publication, article, column, rule, [value], [type]"),
    ADD_EXTENSION("sp_AddExtension", "subscription, name, jar, [class]"),
    MODIFY_EXTENSION("sp_ModifyExtensionProperty", "subscription, name, property, value"),
    SET_EXTENSION_SETTING("sp_SetExtensionSetting", "subscription, name, setting, [value]"),
    DROP_EXTENSION("sp_DropExtension", "subscription, name"),
    GET_CONFLICTS("sp_GetConflicts", "subscription, [id]"),
    RESOLVE_CONFLICT("sp_ResolveConflict", "subscription, id, side, [force]"),
    EXCLUDE_TABLE("sp_ExcludeTable", "publication, pattern, [excluded]"),
    DUPLICATE_SUBSCRIPTION("sp_DuplicateSubscription", "subscription, new name, target, [filter values]"),
    SET_FILTER_VALUE("sp_SetFilterValue", "subscription, name, [value]"),
    MODIFY_DATABASE("sp_ModifyDatabase", "property, value"),
    ADD_TABLE("sp_AddTable", "name, path, [encoding]"),
    MODIFY_TABLE("sp_ModifyTableProperty", "name, property, value");

    private final String sqlName;
    private final String parameters;
    private final int minSapArguments;
    private final int maxSapArguments;

    Procedure(String sqlName, String parameters, int minSapArguments, int maxSapArguments) {
        this.sqlName = sqlName;
        this.parameters = parameters;
        this.minSapArguments = minSapArguments;
        this.maxSapArguments = maxSapArguments;
    }

    Procedure(String sqlName, String parameters) {
        this(sqlName, parameters, -1, -1);
    }

    static List<String> sqlNames() {
        return Stream.of(values()).map(procedure -> procedure.sqlName).toList();
    }

    static Procedure named(String name) {
        return Stream.of(values())
                .filter(procedure -> procedure.sqlName.equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> Code.INVALID_ARGUMENT.exception(
                        "There is no procedure of that name.",
                        "Use one of: %s.".formatted(String.join(", ", sqlNames()))));
    }

    boolean creates() {
        return this == CREATE_PUBLICATION
                || this == CREATE_ARTICLE
                || this == CREATE_SUBSCRIPTION
                || this == ADD_EXTENSION;
    }

    /** The call of a procedure that {@link #creates}, in the form that may run again. */
    static String repeatable(String call) {
        return call.substring(0, call.length() - 1) + " IF NOT EXISTS;";
    }

    boolean takes(int count) {
        List<String> all = parameters.isEmpty() ? List.of() : List.of(parameters.split(", "));
        long required =
                all.stream().filter(parameter -> !parameter.startsWith("[")).count();
        return (count >= required && count <= all.size()) || (count >= minSapArguments && count <= maxSapArguments);
    }

    ProblemException misused(String how) {
        return Code.INVALID_ARGUMENT.exception(
                "%s: %s.".formatted(sqlName, how), "Call it as %s(%s).".formatted(sqlName, parameters));
    }

    /** As {@link #call}, without the empty texts at the end that are not required. */
    String shortCall(int required, String... arguments) {
        int count = arguments.length;
        while (count > required && arguments[count - 1].isEmpty()) {
            count--;
        }
        return call(Arrays.copyOf(arguments, count));
    }

    /** The statement that calls it with these texts. */
    String call(String... arguments) {
        return Stream.of(arguments)
                .map(argument -> "'" + argument.replace("'", "''") + "'")
                .collect(Collectors.joining(", ", "EXECUTE PROCEDURE " + sqlName + "(", ");"));
    }
}
