package dev.millrace.runtime.service;

import dev.millrace.api.AddressKind;
import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.StateFolder;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.SharePath;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.registry.SourceEndpoint;
import dev.millrace.spi.TargetSpec;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Tries all that a dictionary needs, as this process's account. It works beside the dictionary's owner, and changes nothing. */
final class ReachProof {
    /** A server that is down says nothing of the account, so that is only a warning. */
    record Result(List<Problem> refusals, List<Problem> warnings) {}

    private interface FileStep {
        void run() throws IOException;
    }

    private final Disk disk;
    private final ServiceManager manager;
    private final Path dictionary;
    private final Path home;
    private final List<Problem> refusals = new ArrayList<>();
    private final List<Problem> warnings = new ArrayList<>();
    private final Set<Path> refusedFolders = new HashSet<>();

    private ReachProof(Disk disk, ServiceManager manager, Path dictionary) {
        this.disk = disk;
        this.manager = manager;
        this.dictionary = dictionary;
        this.home = Objects.requireNonNull(dictionary.getParent());
    }

    static Result of(Disk disk, ServiceManager manager, Path dictionary) {
        ReachProof proof = new ReachProof(disk, manager, dictionary);
        try {
            proof.tryAll();
        } catch (ProblemException unreadable) {
            proof.refusals.add(unreachable(manager, unreadable.problem(), proof.home, true));
        }
        return new Result(List.copyOf(proof.refusals), List.copyOf(proof.warnings));
    }

    static Problem unreachable(ServiceManager manager, Problem cause, Path folder, boolean write) {
        return Code.SERVICE_FAILED.problem(
                "The service runs as %s. %s".formatted(manager.account(), cause.message()),
                manager.remedyFor(folder, write));
    }

    private void tryAll() {
        Path state = StateFolder.of(dictionary);
        tryFile("write beside the dictionary", home, true, () -> makeAndDelete(home));
        tryFile("write the state", state, true, () -> makeAndDelete(state));
        Definitions definitions = Catalog.read(disk, dictionary);
        Map<String, String> passwords = Catalog.readPasswords(disk, dictionary);
        List<Subscription> enabled = definitions.subscriptions().stream()
                .filter(Subscription::enabled)
                .toList();
        SourceEndpoint source = SourceEndpoint.stored(disk, state);
        if (source.connector().kind().holdsFiles()) {
            tryTables(source.connector().diskOf(disk, source.address()), definitions, enabled);
        } else {
            TargetAddress address = source.address();
            tryAddress("the source", TargetSpec.visitor(address.address(), home, "", address.password()));
        }
        for (Subscription subscription : enabled) {
            String password = passwords.getOrDefault(subscription.name(), "");
            tryAddress(
                    "the target of " + subscription.name(),
                    TargetSpec.visitor(subscription.target(), home, subscription.user(), password));
            subscription.extensions().stream()
                    .filter(extension -> extension.enabled() && !extension.jar().isEmpty())
                    .forEach(extension -> tryOpen(disk, Disk.resolve(home, extension.jar()), false));
        }
    }

    private void tryTables(Disk files, Definitions definitions, List<Subscription> subscriptions) {
        Map<String, Boolean> written = new LinkedHashMap<>();
        for (Subscription subscription : subscriptions) {
            for (Article article : definitions.articlesOf(subscription.publication())) {
                if (article.enabled()) {
                    written.merge(
                            article.table(),
                            subscription.twoWay() && article.direction().comesIn(),
                            Boolean::logicalOr);
                }
            }
        }
        definitions.publications().stream()
                .filter(Publication::keepsHistory)
                .flatMap(publication -> definitions.articlesOf(publication.name()).stream())
                .filter(Article::enabled)
                .forEach(article -> written.putIfAbsent(article.table(), false));
        written.forEach((name, write) -> definitions.table(name).ifPresent(table -> tryTable(files, table, write)));
    }

    private void tryTable(Disk files, TableEntry table, boolean write) {
        Path folder = folderOf(Disk.resolve(home, table.path()));
        tryFile("find table " + table.name(), folder, write, () -> {
            tryOpen(files, TableFiles.find(files, home, table.path()), write);
        });
    }

    private void tryOpen(Disk files, Path file, boolean write) {
        tryFile((write ? "write " : "read ") + file, folderOf(file), write, () -> {
            try (DiskFile _ = files.open(file, write ? Disk.Access.WRITE : Disk.Access.READ)) {
                // That it opens is all.
            } catch (FileInUseException _) {
                // Rights are checked first, so we have them.
            }
        });
    }

    /** One refusal is enough for a folder, whose 2,000 tables have one remedy. */
    private void tryFile(String doing, Path folder, boolean write, FileStep step) {
        if (refusedFolders.contains(folder)) {
            return;
        }
        try {
            step.run();
        } catch (IOException e) {
            refusedFolders.add(folder);
            if (e.getCause() instanceof ProblemException ofServer) {
                noteOfServer(ofServer.problem());
            } else {
                Problem cause = ProblemException.io(doing, e).problem();
                refusals.add(folder instanceof SharePath ? cause : unreachable(manager, cause, folder, write));
            }
        }
    }

    private void tryAddress(String what, TargetSpec spec) {
        try {
            Connectors.test(disk, spec);
        } catch (ProblemException e) {
            Problem cause = e.problem();
            Problem named = new Problem(
                    cause.code(), "It cannot reach %s. %s".formatted(what, cause.message()), cause.remedy());
            AddressKind kind = Connectors.targetKindOf(spec.address());
            String typed = kind.pathIn(spec.address()).orElse(null);
            if (typed == null) {
                noteOfServer(named);
            } else {
                Path path =
                        Disk.resolve(home, typed.replaceFirst("\\?\\w+=.*", "")).normalize();
                refusals.add(unreachable(
                        manager, named, kind.place() == AddressKind.Place.FILE ? folderOf(path) : path, true));
            }
        }
    }

    private void noteOfServer(Problem problem) {
        (problem.code().effect() == Code.Effect.PASSES ? warnings : refusals).add(problem);
    }

    private void makeAndDelete(Path folder) throws IOException {
        Path probe = folder.resolve(".millrace-service-test");
        disk.open(probe, Disk.Access.CREATE).close();
        disk.delete(probe);
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNullElse(file.normalize().getParent(), file);
    }
}
