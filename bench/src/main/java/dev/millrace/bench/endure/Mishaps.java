package dev.millrace.bench.endure;

import dev.millrace.api.Replication;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What goes wrong, one thing at a time. */
final class Mishaps {
    private interface Action {
        void run() throws IOException;
    }

    private final Service service;
    private final List<Site> sites;
    private final Random random;
    private final Consumer<String> log;
    private final Map<String, Integer> counts = new TreeMap<>();

    Mishaps(Service service, List<Site> sites, Random random, Consumer<String> log) {
        this.service = service;
        this.sites = sites;
        this.random = random;
        this.log = log;
    }

    void strike(boolean mayKill) throws IOException, InterruptedException {
        switch (random.nextInt(mayKill ? 4 : 2)) {
            case 0 -> fillDisk(mayKill && random.nextBoolean());
            case 1 -> restore(mayKill && random.nextBoolean());
            default -> killed(() -> {});
        }
    }

    @Override
    public String toString() {
        return counts.toString();
    }

    private void fillDisk(boolean thenKill) throws IOException, InterruptedException {
        int bytes = random.nextInt(1 << random.nextInt(8, 24));
        note("full disk", "at " + bytes + " bytes");
        service.limitFiles(Integer.toString(bytes));
        Thread.sleep(random.nextInt(500, 8000));
        if (thenKill) {
            killed(() -> {});
        } else {
            service.limitFiles("unlimited");
        }
    }

    private void restore(boolean whileDown) throws IOException, InterruptedException {
        Site site = sites.get(random.nextInt(sites.size()));
        String name = List.copyOf(site.copies().keySet())
                .get(random.nextInt(site.copies().size()));
        if (site.copies().get(name) instanceof Copy.Restorable copy) {
            paused(site, name, copy::backUp);
            Thread.sleep(random.nextInt(2000, 15_000));
            note("restore", copy.address());
            if (whileDown) {
                killed(copy::restore);
            } else {
                paused(site, name, copy::restore);
            }
        }
    }

    private void paused(Site site, String subscription, Action action) throws IOException {
        Replication replication = service.attached(site.dictionary()).replication();
        replication.pause(subscription);
        action.run();
        replication.resume(subscription);
    }

    private void killed(Action meanwhile) throws IOException {
        note("kill", "of process " + service.pid());
        service.close();
        meanwhile.run();
        service.start();
    }

    private void note(String kind, String detail) {
        counts.merge(kind, 1, Integer::sum);
        log.accept(kind + " " + detail);
    }
}
