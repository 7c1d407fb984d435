package dev.millrace.app.window.help;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;

/** The pages and pictures of the manual, which the app carries. A place in it is a relative link, as its pages write them. */
final class Manual {
    static final URI CONTENTS = URI.create("README.md");

    private Manual() {}

    static Optional<URL> find(URI place) {
        return place.isAbsolute() || !place.getPath().matches(".*\\.(md|png)")
                ? Optional.empty()
                : Optional.ofNullable(Manual.class.getResource("/manual/" + place.getPath()));
    }

    static Node read(URI place) {
        try (InputStream page = find(place).orElseThrow().openStream()) {
            return Parser.builder()
                    .extensions(List.of(TablesExtension.create()))
                    .build()
                    .parse(new String(page.readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String anchorOf(URI place) {
        return Objects.requireNonNullElse(place.getFragment(), "");
    }
}
