package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.AddressSetting;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Replication;
import dev.millrace.app.window.conflicts.RuleChoice;
import dev.millrace.app.window.connection.Rules;
import dev.millrace.app.window.connection.TargetViewModel;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.Feedback;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Prompt;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

final class WizardViewModel {
    enum Step {
        SOURCE,
        TABLES,
        TARGET,
        CHECK
    }

    static final List<Step> STEPS = List.of(Step.values());

    final Workspace workspace;
    final ObjectProperty<Step> step = new SimpleObjectProperty<>(Step.SOURCE);
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();

    final BooleanProperty starting = new SimpleBooleanProperty();
    final BooleanProperty historyOnly = new SimpleBooleanProperty();
    final SourceStep source;
    final TargetViewModel target;
    final Rules rules = new Rules();
    final RuleChoice conflicts = RuleChoice.forTwoWay();
    final CheckStep checks;
    final ObservableValue<Boolean> busy;
    private final Runnable dismiss;

    WizardViewModel(Workspace workspace, @Nullable Path folder, Runnable dismiss, Lifetime life) {
        this.workspace = workspace;
        this.dismiss = dismiss;
        source = new SourceStep(workspace);
        checks = new CheckStep(workspace, life);
        target = new TargetViewModel(workspace.millrace(), workspace.files(), login -> {
            return () -> {
                workspace
                        .millrace()
                        .targetKindOf(login.address())
                        .pathIn(AddressSetting.placeIn(login.address()))
                        .ifPresent(WizardViewModel::requireFullPath);
                workspace
                        .millrace()
                        .testConnection(
                                workspace.millrace().dataFolder(), login.address(), login.user(), login.password());
            };
        });
        step.subscribe((_, _) -> problem.set(null));
        source.choices.subscribe((_, _) -> problem.set(null));
        Stream.of(target.address, historyOnly).forEach(field -> field.subscribe((_, _) -> problem.set(null)));
        rules.onChange(this::check);
        conflicts.onChange(() -> problem.set(null));
        busy = starting.or(source.surveys.busy()).or(target.trial.running());
        if (folder != null) {
            source.take(folder);
        }
    }

    /** A window has no current folder that the user could know of. */
    static void requireFullPath(String typed) {
        if (!Path.of(typed).isAbsolute()) {
            throw Code.INVALID_ARGUMENT.exception(text("wizard.relative"), text("wizard.relative.remedy"));
        }
    }

    void back() {
        checks.cancel();
        step.set(STEPS.get(STEPS.indexOf(step.get()) - 1));
    }

    void next() {
        switch (step.get()) {
            case SOURCE ->
                source.survey(() -> {
                    if (step.get() == Step.SOURCE) {
                        step.set(Step.TABLES);
                    }
                });
            case TABLES ->
                source.objection().ifPresentOrElse(problem::set, () -> {
                    conflicts.columns.setAll(source.sharedColumns());
                    step.set(Step.TARGET);
                });
            case TARGET -> leaveTarget();
            case CHECK -> confirmStart();
        }
    }

    private void leaveTarget() {
        if (historyOnly.get()) {
            step.set(Step.CHECK);
            check();
            return;
        }
        if (target.login().address().isEmpty()) {
            problem.set(
                    Advice.of(Code.INVALID_ARGUMENT.problem(text("wizard.noTarget"), text("wizard.noTarget.remedy"))));
            return;
        }
        if (target.twoWay.get() && conflicts.value().equals(ConflictRule.newest(""))) {
            problem.set(
                    Advice.of(Code.INVALID_ARGUMENT.problem(text("wizard.noNewest"), text("wizard.noNewest.remedy"))));
            return;
        }
        target.trial.run(() -> {
            if (step.get() == Step.TARGET) {
                step.set(Step.CHECK);
                check();
            }
        });
    }

    void showCommand() {
        workspace
                .feedback()
                .show(new Prompt.Script(text("wizard.command"), MirrorCommandLine.of(source.address(), plan())));
    }

    void keepTargetsRows() {
        target.keepExtra.set(true);
        check();
    }

    private MirrorPlan plan() {
        boolean copies = !historyOnly.get();
        boolean twoWay = copies && target.twoWay.get();
        TargetViewModel.Login login = copies ? target.login() : new TargetViewModel.Login("", "", "");
        List<TableChoice> copied = source.copied();
        boolean readsFiles = source.readsFiles.get();
        return MirrorPlan.builder(source.withPassword(), login.address())
                .user(login.user())
                .password(login.password())
                // One that cannot be copied was not left out by choice, and so still counts as missing.
                .excluded(source.tables.stream()
                        .filter(table -> !table.copied().get() && !table.unfit())
                        .map(TableChoice::name)
                        .toList())
                // Named in full, so that no exclusion of an earlier run keeps a ticked table out.
                .tables(copied.stream().map(TableChoice::name).toList())
                .keys(copied.stream()
                        .filter(table ->
                                !table.key().get().equals(table.survey().key()))
                        .collect(Collectors.toMap(
                                TableChoice::name, table -> table.key().get())))
                .encoding(readsFiles ? source.encoding.get() : "")
                .tableEncodings(source.overrides())
                .rules(rules.chosen())
                .historyOnly(!copies)
                .keepExtra(copies && target.keepExtra.get())
                .changesOnly(copies && !readsFiles && source.changesOnly.get())
                .twoWay(twoWay)
                .conflicts(twoWay ? conflicts.value() : null)
                .build();
    }

    void check() {
        problem.set(null);
        checks.start(
                plan(),
                source.copied().stream()
                        .mapToLong(table -> table.survey().rows())
                        .sum(),
                failure -> problem.set(Advice.of(failure, Action.of("action.tryAgain", this::check))));
    }

    private void confirmStart() {

        if (starting.get()) {
            return;
        }
        if (checks.hasPassed()) {
            start();
        } else {
            workspace
                    .feedback()
                    .confirm(
                            text("wizard.anyway"),
                            text("wizard.anyway.message"),
                            Action.preferred("wizard.anyway.confirm", this::start));
        }
    }

    private void start() {
        MirrorPlan plan = plan();
        starting.set(true);
        // An earlier run of the wizard may have left this very copy open.
        Background.run(
                () -> workspace.millrace().defaultDictionary(plan.source(), plan.target()),
                file -> workspace
                        .opened(file)
                        .ifPresentOrElse(open -> workspace.close(open, () -> mirror(plan)), () -> mirror(plan)),
                this::notStarted);
    }

    private void mirror(MirrorPlan plan) {
        Feedback feedback = workspace.feedback();
        feedback.run(
                text("job.mirroring"),
                () -> {
                    Mirror mirror = workspace.millrace().mirror(plan);
                    mirror.engine().replication().start(Replication.DEFAULT_INTERVAL);
                    return Map.entry(mirror, new OpenDictionary(mirror.engine(), mirror.engine()::close, feedback));
                },
                made -> {
                    OpenDictionary dictionary = made.getValue();
                    dismiss.run();
                    workspace.preferences().remember(dictionary.path());
                    workspace.add(dictionary);
                    if (!plan.changesOnly() && !plan.historyOnly()) {
                        new SubscriptionActions(
                                        workspace, dictionary, made.getKey().subscription())
                                .verifyOnceLoaded();
                    }
                    made.getKey().tables().stream()
                            .flatMap(table -> Stream.ofNullable(table.problem()))
                            .findFirst()
                            .ifPresent(feedback::fail);
                },
                this::notStarted);
    }

    private void notStarted(Problem failure) {
        starting.set(false);
        problem.set(Advice.of(failure, Action.of("action.tryAgain", this::start)));
    }
}
