package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import atlantafx.base.controls.Spacer;
import dev.millrace.api.AddressKind;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.connection.RuleBox;
import dev.millrace.app.window.connection.TargetController;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.StateBadge;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.change.Dirt;
import java.time.Duration;
import java.time.LocalTime;
import java.util.Optional;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import org.jspecify.annotations.Nullable;

final class SubscriptionController {
    private final SubscriptionForm form;
    private final Lifetime life;

    @FXML
    private Node standing;

    @FXML
    private StateBadge state;

    @FXML
    private Label lsn;

    @FXML
    private Label guarantee;

    @FXML
    private Label verified;

    @FXML
    private Banner trouble;

    @FXML
    private TextField name;

    @FXML
    private Pane target;

    @FXML
    private CheckBox enabled;

    @FXML
    private CheckBox twoWay;

    @FXML
    private ComboBox<Duration> compareEvery;

    @FXML
    private ComboBox<Optional<LocalTime>> compareAt;

    @FXML
    private CheckBox keepExtra;

    @FXML
    private Pane values;

    @FXML
    private TextField comment;

    @FXML
    private Pane rules;

    SubscriptionController(SubscriptionForm form, Lifetime life) {
        this.form = form;
        this.life = life;
    }

    @FXML
    private void initialize() {
        name.textProperty().bindBidirectional(form.name);
        comment.textProperty().bindBidirectional(form.comment);
        enabled.selectedProperty().bindBidirectional(form.enabled);
        target.getChildren().add(Views.load("target", new TargetController(form.target)));
        twoWay.selectedProperty().bindBidirectional(form.target.twoWay);
        Views.showWhen(twoWay, form.target.kind.map(AddressKind::sendsBack));
        Views.choose(
                compareEvery,
                SubscriptionForm.COMPARE_PERIODS,
                period -> period.isZero() ? text("time.never") : text("toolbar.every", Formats.duration(period)),
                form.compareEvery);
        Views.choose(
                compareAt,
                form.compareTimes(),
                time -> time.map(at -> text("subscription.compareAt.at", at))
                        .orElse(text("subscription.compareAt.any")),
                form.compareAt);
        Views.showWhen(compareAt, form.compareEvery.map(period -> period.toDays() > 0));
        keepExtra.selectedProperty().bindBidirectional(form.target.keepExtra);
        keepExtra.disableProperty().bind(form.target.twoWay);
        form.values.showIn(values, slot -> text("values.of", slot.name()));
        for (Dirt dirt : Dirt.values()) {
            HBox line = new HBox(new Label(text(dirt)), new Spacer(), new RuleBox(form.rules, dirt));
            line.getStyleClass().add("row");
            rules.getChildren().add(line);
        }
        ObservableValue<@Nullable SubscriptionStatus> status = form.dictionary.statusOf(form.item.name());
        SubscriptionActions actions = new SubscriptionActions(form.workspace, form.dictionary, form.item.name());
        life.watch(status, this::show);
        life.watch(
                whenPresent(status).map(SubscriptionStatus::problem),
                problem -> trouble.show(problem == null ? null : Advice.of(problem, actions.fix())));
    }

    private void show(@Nullable SubscriptionStatus status) {
        Views.show(standing, status != null);
        if (status != null) {
            state.show(status);
            lsn.setText(Formats.count(status.lsn()));
            guarantee.setText(status.guarantee() == null ? text("subscription.noGuarantee") : text(status.guarantee()));
            verified.setText(
                    !StatusText.isComparable(status)
                            ? text("state.incomparable")
                            : status.verifiedAt() == null
                                    ? text("overview.unverified")
                                    : Formats.time(status.verifiedAt()));
        }
    }
}
