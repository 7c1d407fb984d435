package dev.millrace.bench;

import dev.millrace.bench.shapes.Shape;
import dev.millrace.bench.shapes.ShapeRun;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestFolders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Each {@link Shape} at a size and at ten times that size, once, through the Java API and the command line. The variable
 * {@code SHAPES} may list shapes, and is the only way to get {@code giant}. {@code SHAPES_TARGET} may be {@code folder} or
 * {@code sqlite} in place of PostgreSQL.
 */
final class ShapesBenchmark implements Benchmark {
    private static final int FACTOR = 10;
    // Growth is not judged where the larger figure is mostly noise.
    private static final double LEAST_TO_JUDGE = 1;

    @Override
    public void run(Path folder, Report report) throws Exception {
        try (PostgresServer server = PostgresServer.start(false).logical()) {
            for (Shape shape : chosen()) {
                Map<String, Double> small = measure(server, folder, shape, shape.smallSize);
                show(report, shape, small, measure(server, folder, shape, shape.smallSize * FACTOR));
            }
        }
    }

    private static void show(Report report, Shape shape, Map<String, Double> small, Map<String, Double> large) {
        report.figure(
                String.format(Locale.ROOT, "**%,d and %,d %s**", shape.smallSize, shape.smallSize * FACTOR, shape.unit),
                "",
                "");
        large.forEach((step, figure) -> {
            double before = Objects.requireNonNull(small.get(step));
            boolean met = figure < LEAST_TO_JUDGE || figure <= before * FACTOR;
            report.figure(
                    step, String.format(Locale.ROOT, "%.2f, %.2f", before, figure), "10x, " + (met ? "met" : "MISSED"));
        });
    }

    private static List<Shape> chosen() {
        String names = System.getenv("SHAPES");
        return names == null
                ? Stream.of(Shape.values())
                        .filter(shape -> shape != Shape.GIANT)
                        .toList()
                : Stream.of(names.toUpperCase(Locale.ROOT).split(","))
                        .map(Shape::valueOf)
                        .toList();
    }

    private static Map<String, Double> measure(PostgresServer server, Path folder, Shape shape, int size)
            throws Exception {
        Path home = Files.createTempDirectory(folder, "shape");
        try {
            List<String> arguments = List.of(
                    shape.name(),
                    Integer.toString(size),
                    home.toString(),
                    server.newDatabase().address(),
                    target(server, home.resolve("api-copy")),
                    target(server, home.resolve("command-copy")));
            Process run = new ProcessBuilder(ShapeRun.java(home, ShapeRun.class.getName(), arguments))
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            Map<String, Double> figures = new LinkedHashMap<>();
            run.inputReader()
                    .lines()
                    .map(line -> line.split("\t", -1))
                    .filter(parts -> parts.length == 2)
                    .forEach(parts -> figures.put(parts[0], Double.valueOf(parts[1])));
            if (run.waitFor() != 0) {
                throw new IllegalStateException("%s of size %d failed after %s".formatted(shape, size, figures));
            }
            return figures;
        } finally {
            TestFolders.delete(home);
        }
    }

    private static String target(PostgresServer server, Path place) {
        String kind = System.getenv().getOrDefault("SHAPES_TARGET", "postgresql");
        return switch (kind) {
            case "postgresql" -> server.newDatabase().address();
            case "folder" -> place.toString();
            case "sqlite" -> "sqlite:" + place + ".db";
            default -> throw new IllegalArgumentException("SHAPES_TARGET is postgresql, folder or sqlite, not " + kind);
        };
    }
}
