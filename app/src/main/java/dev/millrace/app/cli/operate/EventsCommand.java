package dev.millrace.app.cli.operate;

import dev.millrace.api.LoggedEvent;
import dev.millrace.app.cli.command.Subcommand;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.output.Grid;
import dev.millrace.app.cli.output.Wording;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "events", description = "Print the event log: what happened, when, and who did it.")
@SuppressWarnings("NullAway.Init")
public final class EventsCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "DICTIONARY", description = "The dictionary, an .add file.")
    Path dictionary;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "SUBSCRIPTION",
            description = "Leave out the events of other subscriptions.")
    String subscription = "";

    @Option(names = "--table", paramLabel = "NAME", description = "Only the events of this table.")
    String table = "";

    @Option(
            names = "--kind",
            split = ",",
            paramLabel = "KIND",
            description = "Only these kinds, such as alert, decision, repair, schema-change, restore or cutover.")
    List<String> kinds = new ArrayList<>();

    @Option(names = "--after", paramLabel = "ID", description = "Only the events after the one with this id.")
    long after;

    @Option(names = "--last", paramLabel = "N", description = "Only the newest N.")
    int last = Integer.MAX_VALUE;

    @Override
    protected boolean run() {
        if (last < 1) {
            throw new UsageException("--last needs a number from 1 up.");
        }
        List<LoggedEvent.Kind> wanted = kinds.stream().map(EventsCommand::kind).toList();
        List<LoggedEvent> events = millrace().dictionaries().events(dictionary, after).stream()
                .filter(event -> wanted.isEmpty() || wanted.contains(event.kind()))
                .filter(event -> table.isEmpty()
                        || Stream.of(event.table().split(", ", -1)).anyMatch(table::equalsIgnoreCase))
                .filter(event -> subscription.isEmpty()
                        || event.subscription().isEmpty()
                        || subscription.equalsIgnoreCase(event.subscription()))
                .toList();
        if (events.isEmpty()) {
            output().text("No such event has been recorded.");
            return true;
        }
        try (Grid grid =
                new Grid(output(), List.of("id", "time", "kind", "user", "subscription", "table", "key", "message"))) {
            events.subList(Math.max(0, events.size() - last), events.size())
                    .forEach(event -> grid.add(
                            event.id(),
                            event.time(),
                            Wording.of(event.kind()),
                            event.user().isEmpty() && !output().isJson() ? "(engine)" : event.user(),
                            event.subscription(),
                            event.table(),
                            event.key(),
                            event.message()));
        }
        return true;
    }

    private static LoggedEvent.Kind kind(String typed) {
        return Stream.of(LoggedEvent.Kind.values())
                .filter(kind -> Wording.of(kind).equalsIgnoreCase(typed.strip().replaceAll("[-_]", " ")))
                .findFirst()
                .orElseThrow(() -> new UsageException("There is no kind of event %s. Use one of: %s."
                        .formatted(
                                typed,
                                String.join(
                                        ", ",
                                        Stream.of(LoggedEvent.Kind.values())
                                                .map(Wording::hyphenated)
                                                .toList()))));
    }
}
