package dev.millrace.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Sound files, held in memory, from which an input is a copy with one file spoilt. */
public record Samples(SortedMap<String, byte[]> files) {
    /** The files under a folder whose path from there matches a pattern, in any letter case. */
    public static Samples of(Path folder, String pattern) throws IOException {
        SortedMap<String, byte[]> files = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                String name = folder.relativize(file).toString().replace('\\', '/');
                if (name.matches("(?i)" + pattern)) {
                    files.put(name, Files.readAllBytes(file));
                }
            }
        }
        return new Samples(files);
    }

    public List<String> names(String pattern) {
        return files.keySet().stream()
                .filter(name -> name.matches("(?i)" + pattern))
                .toList();
    }

    public Samples with(String name, UnaryOperator<byte[]> change) {
        SortedMap<String, byte[]> changed = new TreeMap<>(files);
        changed.put(name, change.apply(files.get(name)));
        return new Samples(changed);
    }

    public Samples spoiling(String pattern, Mutator mutator) {
        return with(mutator.pick(names(pattern)), mutator::bytes);
    }

    public void writeTo(Path folder) throws IOException {
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Files.createDirectories(folder.resolve(file.getKey()).getParent());
            Files.write(folder.resolve(file.getKey()), file.getValue());
        }
    }
}
