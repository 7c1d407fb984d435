package dev.millrace.replicate;

import dev.millrace.api.Target;
import dev.millrace.replicate.conflict.Lane;
import java.util.List;
import java.util.Optional;

/** The parts of a {@link Session} that its referee uses. */
record SessionLane(Source source, Link link, Routes routes, Feed feed) implements Lane {
    @Override
    public Target target() {
        return link.target();
    }

    @Override
    public List<Lane.Table> tables() {
        return routes.all().stream().flatMap(route -> tableOf(route).stream()).toList();
    }

    @Override
    public Optional<Lane.Table> table(String name) {
        return routes.all().stream()
                .filter(route -> route.name().equals(name))
                .findFirst()
                .flatMap(this::tableOf);
    }

    @Override
    public long position() {
        return link.position().lsn();
    }

    @Override
    public long serial() {
        return link.serial();
    }

    @Override
    public void write(Runnable work) {
        link.write(_ -> work.run());
    }

    @Override
    public void drainTo(long lsn) {
        feed.drainTo(lsn);
    }

    @Override
    public void verify(String table) {
        TableMark mark = link.marks().get(table);
        if (mark != null && mark.phase() == TableMark.Phase.FOLLOW) {
            link.write(transaction -> transaction.mark(table, mark.starting(TableMark.Phase.VERIFY)));
        }
    }

    @Override
    public boolean isRefreshing(String table) {
        TableMark mark = link.marks().get(table);
        return mark != null
                && mark.phase() == TableMark.Phase.REFRESH
                && table(table).isPresent();
    }

    private Optional<Lane.Table> tableOf(Route route) {
        TableMark mark = link.marks().get(route.name());
        return mark == null
                ? Optional.empty()
                : source.schema(route.article().table())
                        .map(schema -> new Lane.Table(
                                route.name(),
                                route.article(),
                                schema,
                                () -> route.mapping(schema),
                                mark.phase() == TableMark.Phase.LOAD));
    }
}
