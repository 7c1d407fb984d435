package dev.millrace.bench;

import dev.millrace.testing.TestFolders;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Runs the benchmarks that its arguments name, or all of them. */
public final class Bench {
    private static final String SUFFIX = "Benchmark.class";

    private Bench() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, Class<? extends Benchmark>> known = benchmarks();
        List<String> chosen = arguments.length == 0 ? List.copyOf(known.keySet()) : List.of(arguments);
        if (!known.keySet().containsAll(chosen)) {
            System.err.println("Choose among: " + String.join(", ", known.keySet()));
            System.exit(2);
        }
        Report report = new Report();
        for (String name : chosen) {
            Path folder = Files.createTempDirectory("millrace-bench");
            try {
                Objects.requireNonNull(known.get(name))
                        .getDeclaredConstructor()
                        .newInstance()
                        .run(folder, report);
            } finally {
                TestFolders.delete(folder);
            }
        }
    }

    private static Map<String, Class<? extends Benchmark>> benchmarks() throws Exception {
        Path classes = Path.of(
                Bench.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Path root = Files.isDirectory(classes)
                ? classes
                : FileSystems.newFileSystem(classes).getPath("/");
        String here = Bench.class.getPackageName();
        Map<String, Class<? extends Benchmark>> found = new TreeMap<>();
        try (var files = Files.newDirectoryStream(root.resolve(here.replace('.', '/')), "?*" + SUFFIX)) {
            for (Path file : files) {
                String name = file.getFileName().toString().replace(SUFFIX, "");
                found.put(
                        name.toLowerCase(Locale.ROOT),
                        Class.forName(here + "." + name + "Benchmark").asSubclass(Benchmark.class));
            }
        }
        return found;
    }
}
