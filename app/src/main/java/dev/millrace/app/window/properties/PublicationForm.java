package dev.millrace.app.window.properties;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Publication;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

final class PublicationForm extends Form<Publication> {
    final StringProperty comment = new SimpleStringProperty("");
    final BooleanProperty enabled = new SimpleBooleanProperty();
    final BooleanProperty keepsHistory = new SimpleBooleanProperty();

    PublicationForm(Workspace workspace, Item item) {
        super(workspace, item);
        track(name, comment, enabled, keepsHistory);
    }

    @Override
    Publication stored(Definitions all) {
        return all.publication(item.name())
                .orElseGet(() -> new Publication(
                        freeName("publication", taken -> all.publication(taken).isPresent()), "", true));
    }

    @Override
    void load(Publication publication) {
        name.set(publication.name());
        comment.set(publication.comment());
        enabled.set(publication.enabled());
        keepsHistory.set(publication.keepsHistory());
    }

    @Override
    Publication value() {
        return new Publication(name.get().strip(), comment.get(), enabled.get(), keepsHistory.get());
    }

    @Override
    List<Edit> edits(Publication publication) {
        return List.of(
                item.isNew()
                        ? new Edit.CreatePublication(publication)
                        : new Edit.AlterPublication(item.name(), publication));
    }

    @Override
    Item itemOf(Publication publication) {
        return Item.of(dictionary, publication);
    }
}
