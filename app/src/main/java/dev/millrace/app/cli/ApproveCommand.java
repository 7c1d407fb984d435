package dev.millrace.app.cli;

import dev.millrace.api.Engine;
import dev.millrace.change.Problem;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "approve",
        description = "Answer yes to a held question, such as a mass delete or a dropped column, and go on.")
final class ApproveCommand extends SubscriptionCommand {
    @Override
    boolean run(Engine engine) {
        List<Problem> approved = engine.replication()
                .approve(subscription.isEmpty() ? "" : chosen(engine).getFirst());
        for (Problem question : approved) {
            output().text("Approved: " + question.message());
            output().record("approved", question);
        }
        if (approved.isEmpty()) {
            output().text("Nothing waits for approval.");
            return true;
        }
        return ProcessCommand.deliver(this, engine, false);
    }
}
