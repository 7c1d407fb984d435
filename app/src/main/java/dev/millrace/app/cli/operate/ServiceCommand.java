package dev.millrace.app.cli.operate;

import dev.millrace.api.Service;
import dev.millrace.api.ServiceStatus;
import dev.millrace.app.cli.command.Subcommand;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.system.ThisProgram;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "service",
        customSynopsis = "millrace service install|uninstall|start|stop|status DICTIONARY",
        description = {
            "Keep a dictionary running with no window open and after a boot: as your own systemd unit, or as the Windows service.",
            "install first proves that the service's account reaches the state, the passwords, the tables and the targets."
        })
@SuppressWarnings("NullAway.Init")
public final class ServiceCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "ACTION", description = "install, uninstall, start, stop or status.")
    String action;

    @Parameters(index = "1", arity = "0..1", paramLabel = "DICTIONARY", description = "The dictionary.")
    @Nullable
    Path dictionary;

    @Override
    protected boolean run() {
        Service service = millrace().service(ThisProgram.command());
        String asked = action.toLowerCase(Locale.ROOT);
        return switch (asked) {
            case "install" -> {
                warn(service.install(dictionary()));
                yield report(service.start(dictionary()));
            }
            case "uninstall" -> report(service.uninstall(dictionary()));
            case "start" -> report(service.start(dictionary()));
            case "stop" -> report(service.stop(dictionary()));
            case "status" -> {
                ServiceStatus status = service.status(dictionary());
                yield report(status) && status.state() == ServiceStatus.State.RUNNING;
            }
            // The system and the elevated step of an installation call these.
            case "run" -> {
                service.run(terminal().onStop());
                yield true;
            }
            case "enlist", "delist" -> {
                service.setListed(dictionary(), asked.equals("enlist"));
                yield true;
            }
            default -> throw new UsageException("Say install, uninstall, start, stop or status.");
        };
    }

    private Path dictionary() {
        if (dictionary == null) {
            throw new UsageException("Name the dictionary. millrace list shows them.");
        }
        return dictionary;
    }

    private boolean report(ServiceStatus status) {
        output().text("%s: %s"
                .formatted(
                        dictionary(),
                        switch (status.state()) {
                            case NOT_INSTALLED -> "not in the service";
                            case STOPPED -> "stopped, also after a boot";
                            case WAITING -> "waiting for the process that has it open";
                            case RUNNING -> "running as " + status.account();
                            case FAILED -> "not running";
                        }));
        output().record(
                        "dictionary",
                        dictionary(),
                        "state",
                        status.state().name().toLowerCase(Locale.ROOT),
                        "account",
                        status.account(),
                        "problems",
                        status.problems());
        warn(status);
        return status.state() != ServiceStatus.State.FAILED;
    }

    private void warn(ServiceStatus status) {
        for (Problem problem : status.problems()) {
            output().problem("", problem);
        }
    }
}
