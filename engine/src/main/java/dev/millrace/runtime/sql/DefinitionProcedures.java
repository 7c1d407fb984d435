package dev.millrace.runtime.sql;

import dev.millrace.api.AddressUser;
import dev.millrace.api.Article;
import dev.millrace.api.ColumnRule;
import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.ExtensionSetup;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.Publication;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.SourceSetup;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.registry.Connectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The procedures that create, modify and drop, in OpenADS's planned forms and SAP's. */
final class DefinitionProcedures {
    private static final String HISTORY = "history";

    private final Engine engine;
    private final ScriptRun run;

    DefinitionProcedures(Engine engine, ScriptRun run) {
        this.engine = engine;
        this.run = run;
    }

    void addTable(ProcedureCall call) {
        TableEntry table =
                new TableEntry(call.name(0), call.name(1), call.text(2).strip());
        // A dictionary that was made from a folder has its tables already when an exported script comes to add them.
        TableEntry listed = definitions()
                .table(table.name())
                .filter(found -> fileName(found).equalsIgnoreCase(fileName(table)))
                .orElse(null);
        if (listed == null) {
            run.hold(key("table", table.name()), new Edit.AddTable(table), "Table %s added".formatted(table.name()));
        } else {
            TableEntry kept = new TableEntry(
                    listed.name(), listed.path(), table.encoding().isEmpty() ? listed.encoding() : table.encoding());
            run.hold(
                    key("table", kept.name()),
                    new Edit.AlterTable(kept.name(), kept),
                    "Table %s is listed already, as %s".formatted(kept.name(), kept.path()));
        }
    }

    void modifyTable(ProcedureCall call) {
        String name = call.name(0);
        TableEntry old = switch (run.heldEdit(key("table", name)).orElse(null)) {
            case Edit.AddTable(TableEntry table) -> table;
            case Edit.AlterTable(String _, TableEntry table) -> table;
            case null, default ->
                definitions()
                        .table(name)
                        .orElseThrow(() -> Code.NO_SUCH_TABLE.exception(
                                "The dictionary has no table %s.".formatted(name), "Check the name."));
        };
        modify(
                "table",
                name,
                call.text(1),
                new Edit.AlterTable(
                        name,
                        DefinitionProperties.of(old)
                                .set(call.text(1), call.text(2))
                                .table()));
    }

    void modifyDatabase(ProcedureCall call) {
        String property = DefinitionProperties.property(call.text(0));
        if (property.startsWith("HISTORY_")) {
            limitHistory(call);
        } else if (property.equals("READABLE_FIELDS")) {
            run.hold(
                    property,
                    new Edit.UseReadableFields(DefinitionProperties.flag(property, call.text(1))),
                    property + " set");
        } else {
            run.now(() -> changeLogin(property, call.text(1)));
        }
    }

    private StatementOutput changeLogin(String property, String value) {
        SourceSetup source = engine.source();
        switch (property) {
            case "SOURCE_ADDRESS" -> source.changeLogin(value, null);
            case "SOURCE_USER" -> source.changeLogin(AddressUser.with(source.address(), value.strip()), null);
            case "SOURCE_PASSWORD" -> source.changeLogin(source.address(), value);
            default ->
                throw Code.INVALID_ARGUMENT.exception(
                        "There is no such property.",
                        "Use one of: HISTORY_AGE, HISTORY_SIZE, READABLE_FIELDS, SOURCE_ADDRESS, SOURCE_USER, SOURCE_PASSWORD.");
        }
        return StatementOutput.done(property + " set");
    }

    private void limitHistory(ProcedureCall call) {
        HistoryLimit old = run.heldEdit(HISTORY).orElse(null) instanceof Edit.LimitHistory(HistoryLimit held)
                ? held
                : definitions().history();
        run.hold(
                HISTORY,
                new Edit.LimitHistory(DefinitionProperties.of(old)
                        .set(call.text(0), call.text(1))
                        .history()),
                "%s set".formatted(DefinitionProperties.property(call.text(0))));
    }

    /** Without a value, the name is dropped. Empty text is a value. */
    void setFilterValue(ProcedureCall call) {
        Subscription old = subscriptionSoFar(call.name(0));
        String name = call.name(1).replaceFirst("^:", "");
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.putAll(old.filterValues());
        values.remove(name);
        if (call.count() > 2) {
            values.put(name, call.text(2));
        }
        run.hold(
                key("subscription", old.name()),
                new Edit.AlterSubscription(old.name(), old.withFilterValues(values)),
                "Filter value %s of subscription %s %s"
                        .formatted(name, old.name(), call.count() > 2 ? "set" : "dropped"));
    }

    void createPublication(ProcedureCall call) {
        SapOptions.publication(call.number(2));
        String name = call.name(0);
        if (call.ifNotExists()
                && definitions()
                        .publication(name)
                        .filter(old -> old.comment().equals(call.text(1)))
                        .isPresent()) {
            run.skip("Publication %s exists already".formatted(name));
            return;
        }
        run.hold(
                key("publication", name),
                new Edit.CreatePublication(new Publication(name, call.text(1), true)),
                "Publication %s created".formatted(name));
    }

    void modifyPublication(ProcedureCall call) {
        String name = call.name(0);
        Publication old = switch (run.heldEdit(key("publication", name)).orElse(null)) {
            case Edit.CreatePublication(Publication publication) -> publication;
            case Edit.AlterPublication(String _, Publication publication) -> publication;
            case null, default -> definitions().publication(name).orElseThrow(() -> missing("publication", name));
        };
        DefinitionProperties properties = DefinitionProperties.of(old);
        if (DefinitionProperties.property(call.text(1)).equals("OPTIONS")) {
            SapOptions.publication(call.number(2));
        } else {
            properties.set(call.text(1), call.text(2));
        }
        modify("publication", name, call.text(1), new Edit.AlterPublication(name, properties.publication()));
    }

    void createArticle(ProcedureCall call) {
        boolean sap = call.count() == 5 && call.isNumber(4);
        String table = call.name(sap ? 1 : 2);
        List<String> identity = DefinitionProperties.names(call.text(sap ? 2 : 4));
        if (sap && call.number(4) != 0) {
            run.save();
            identity = SapOptions.identity(engine.tables(), table, identity, call.number(4));
        }
        Article article = Article.of(call.name(0), table, identity).toBuilder()
                .name(call.name(1))
                .targetTable(sap ? "" : call.text(3))
                .filter(call.text(sap ? 3 : 5))
                .build();
        if (call.ifNotExists()
                && definitions()
                        .article(article.publication(), article.name())
                        .filter(old -> hasSameArguments(old, article))
                        .isPresent()) {
            run.skip("Article %s exists already".formatted(article.name()));
            return;
        }
        run.hold(
                key("article", article.publication() + "::" + article.name()),
                new Edit.CreateArticle(article),
                "Article %s created, identified by %s".formatted(article.name(), String.join(", ", identity)));
    }

    private static boolean hasSameArguments(Article old, Article wanted) {
        return old.table().equalsIgnoreCase(wanted.table())
                && old.targetTable().equals(wanted.targetTable())
                && old.hasIdentity(wanted.identity())
                && old.filter().equals(wanted.filter());
    }

    private static boolean hasSameArguments(Subscription old, Subscription wanted) {
        return old.publication().equalsIgnoreCase(wanted.publication())
                && old.target().equals(TargetAddress.parse(wanted.target()).address())
                && old.user().equals(wanted.user());
    }

    void addExtension(ProcedureCall call) {
        if (call.ifNotExists()
                && ExtensionEdits.has(subscriptionSoFar(call.name(0)).extensions(), call)) {
            run.skip("Extension %s exists already".formatted(call.name(1)));
        } else {
            editExtensions(call, ExtensionEdits.ADDED, ExtensionEdits::add);
        }
    }

    void setColumnRule(ProcedureCall call) {
        Article old = articleSoFar(call);
        List<ColumnRule> rules = ColumnRuleEdits.set(old.columns().rules(), call);
        run.hold(
                key("article", old.publication() + "::" + old.name()),
                new Edit.AlterArticle(
                        old.name(),
                        DefinitionProperties.of(old).withColumnRules(rules).article(old.publication())),
                "Rule for column %s of article %s set".formatted(call.name(2), old.name()));
    }

    void editExtensions(ProcedureCall call, String done, BiConsumer<List<ExtensionSetup>, ProcedureCall> edit) {
        Subscription old = subscriptionSoFar(call.name(0));
        List<ExtensionSetup> extensions = new ArrayList<>(old.extensions());
        edit.accept(extensions, call);
        run.hold(
                key("subscription", old.name()),
                new Edit.AlterSubscription(old.name(), old.withExtensions(extensions)),
                "Extension %s of subscription %s %s".formatted(call.name(1), old.name(), done));
    }

    private Article articleSoFar(ProcedureCall call) {
        return switch (run.heldEdit(key("article", call.name(0) + "::" + call.name(1)))
                .orElse(null)) {
            case Edit.CreateArticle(Article article) -> article;
            case Edit.AlterArticle(String _, Article article) -> article;
            case null, default -> article(call.name(0), call.name(1));
        };
    }

    void modifyArticle(ProcedureCall call) {
        Article old = articleSoFar(call);
        Article changed =
                DefinitionProperties.of(old).set(call.text(2), call.text(3)).article(old.publication());
        modify(
                "article",
                old.publication() + "::" + old.name(),
                call.text(2),
                new Edit.AlterArticle(old.name(), changed));
    }

    void createSubscription(ProcedureCall call) {
        String note = call.count() > 5 ? SapOptions.subscription(call) : "";
        String name = call.name(0);
        Subscription subscription = DefinitionProperties.of(Subscription.of(name, call.name(1), ""))
                .set("TARGET", call.text(2))
                .set("USER", call.text(3))
                .set("COMMENT", call.count() > 5 ? call.text(call.count() - 2) : "")
                .subscription();
        if (call.ifNotExists()
                && definitions()
                        .subscription(name)
                        .filter(old -> hasSameArguments(old, subscription))
                        .isPresent()) {
            run.skip("Subscription %s exists already".formatted(name));
            return;
        }
        refuseMistyped(subscription.target());
        List<String> asked = definitions().valueNamesOf(subscription.publication());
        String summary = "Subscription %s created%s%s"
                .formatted(
                        name,
                        note,
                        asked.isEmpty()
                                ? ""
                                : ". It waits for sp_SetFilterValue to give it: " + String.join(", ", asked));
        if (call.text(4).isEmpty()) {
            run.hold(key("subscription", name), new Edit.CreateSubscription(subscription), summary);
            return;
        }
        run.now(() -> {
            // Off until it has its password, or a running engine would stop it for a failed login.
            engine.setup()
                    .apply(new Edit.CreateSubscription(
                            subscription.toBuilder().enabled(false).build()));
            engine.setup().setPassword(name, call.text(4));
            Subscription stored = subscription(name);
            return edit(
                    new Edit.AlterSubscription(
                            name, stored.toBuilder().enabled(true).build()),
                    summary);
        });
    }

    void duplicateSubscription(ProcedureCall call) {
        run.now(() -> {
            Subscription original = subscription(call.name(0));
            refuseMistyped(call.text(2));
            Map<String, String> values =
                    FilterValueList.parse(call.text(3), definitions().valueNamesOf(original.publication()));
            return edit(
                    new Edit.DuplicateSubscription(original.name(), call.name(1), call.text(2), values),
                    "Subscription %s created like %s".formatted(call.name(1), original.name()));
        });
    }

    void modifySubscription(ProcedureCall call) {
        String name = call.name(0);
        String property = DefinitionProperties.property(call.text(1));
        if (Set.of("PASSWORD", "PAUSED", "FORWARD", "OPTIONS").contains(property)) {
            run.now(() -> StatementOutput.done("Subscription %s modified%s"
                    .formatted(name, setOutsideDefinition(subscription(name).name(), property, call))));
            return;
        }
        Subscription old = subscriptionSoFar(name);
        if (property.equals("TARGET") && !call.text(2).equals(old.target())) {
            refuseMistyped(call.text(2));
        }
        modify(
                "subscription",
                name,
                property,
                new Edit.AlterSubscription(
                        name,
                        DefinitionProperties.of(old).set(property, call.text(2)).subscription()));
    }

    private void refuseMistyped(String target) {
        Connectors.refuseMistyped(target, engine.dictionary().toAbsolutePath().resolveSibling(""));
    }

    private Subscription subscriptionSoFar(String name) {
        return switch (run.heldEdit(key("subscription", name)).orElse(null)) {
            case Edit.CreateSubscription(Subscription subscription) -> subscription;
            case Edit.AlterSubscription(String _, Subscription subscription) -> subscription;
            case null, default -> subscription(name);
        };
    }

    void dropPublication(String name) {
        run.now(() -> edit(new Edit.DropPublication(name), "Publication %s dropped".formatted(name)));
    }

    void dropArticle(String publication, String name) {
        run.now(() -> drop(article(publication, name)));
    }

    void dropSubscription(String name) {
        run.now(() -> {
            SourceHealth.Retention kept = engine.replication().status().source().retention();
            String offer = kept == null || definitions().subscriptions().size() > 1
                    ? ""
                    : ". It was the last, and slot %s makes the source keep its WAL until you run millrace drop-slot"
                            .formatted(kept.slot());
            return edit(new Edit.DropSubscription(name), "Subscription %s dropped%s".formatted(name, offer));
        });
    }

    void dropByKind(ProcedureCall call) {
        String name = call.name(1);
        switch (DefinitionProperties.property(call.text(0))) {
            case "PUBLICATION" -> dropPublication(name);
            case "SUBSCRIPTION" -> dropSubscription(name);
            case "ARTICLE" ->
                run.now(() -> drop(only(
                        name,
                        definitions().articles().stream()
                                .filter(article -> ReplicationProcedures.isNamed(article, name))
                                .toList())));
            default -> throw call.procedure().misused(ReplicationProcedures.KINDS);
        }
    }

    private String setOutsideDefinition(String subscription, String property, ProcedureCall call) {
        switch (property) {
            case "PASSWORD" -> engine.setup().setPassword(subscription, call.text(2));
            case "OPTIONS" -> SapOptions.subscription(call.number(2));
            case "FORWARD" -> {
                return SapOptions.forwarding(call.text(2));
            }
            default -> {
                Consumer<String> action = DefinitionProperties.flag(property, call.text(2))
                        ? engine.replication()::pause
                        : engine.replication()::resume;
                action.accept(subscription);
            }
        }
        return "";
    }

    private void modify(String kind, String name, String property, Edit edit) {
        String summary = "%s of %s %s set".formatted(DefinitionProperties.property(property), kind, name);
        run.hold(key(kind, name), edit, summary);
        if (DefinitionProperties.property(property).equals(DefinitionProperties.NAME)) {
            // A new name changes other objects too, which later statements must see.
            run.save();
        }
    }

    private StatementOutput drop(Article article) {
        return edit(
                new Edit.DropArticle(article.publication(), article.name()),
                "Article %s dropped".formatted(article.name()));
    }

    private StatementOutput edit(Edit edit, String summary) {
        engine.setup().apply(edit);
        return StatementOutput.done(summary);
    }

    // To SAP an article is its table, and has no other name.
    private Article article(String publication, String name) {
        return definitions()
                .article(publication, name)
                .orElseGet(() -> only(
                        name,
                        definitions().articlesOf(publication).stream()
                                .filter(article -> article.table().equalsIgnoreCase(name))
                                .toList()));
    }

    private static Article only(String name, List<Article> matches) {
        if (matches.size() > 1) {
            throw Code.INVALID_ARGUMENT.exception(
                    "%d articles go by the name %s.".formatted(matches.size(), name),
                    "Give its publication and its own name.");
        }
        return matches.stream().findFirst().orElseThrow(() -> missing("article", name));
    }

    private Subscription subscription(String name) {
        return definitions().subscription(name).orElseThrow(() -> missing("subscription", name));
    }

    private Definitions definitions() {
        return engine.setup().definitions();
    }

    static ProblemException missing(String kind, String name) {
        return Code.NOT_FOUND.exception("The dictionary has no %s %s.".formatted(kind, name), "Check the name.");
    }

    private static String key(String kind, String name) {
        return kind + " " + name;
    }

    private static String fileName(TableEntry table) {
        return table.path().replaceAll(".*[/\\\\]", "");
    }
}
