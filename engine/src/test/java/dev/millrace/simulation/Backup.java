package dev.millrace.simulation;

import dev.millrace.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The files under a folder at one moment. */
record Backup(Path folder, Map<Path, byte[]> files) {
    static Backup of(Disk disk, Path folder) throws IOException {
        Map<Path, byte[]> files = new TreeMap<>();
        for (Path file : filesUnder(disk, folder)) {
            files.put(file, disk.readAll(file));
        }
        return new Backup(folder, files);
    }

    /** Makes the folder hold these files and no others, durably. */
    void restore(Disk disk) throws IOException {
        for (Path file : filesUnder(disk, folder)) {
            disk.delete(file);
            disk.syncFolder(file.getParent());
        }
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
            disk.createFolder(file.getKey().getParent());
            disk.replace(file.getKey(), file.getValue());
        }
    }

    private static List<Path> filesUnder(Disk disk, Path path) throws IOException {
        Disk.Stamp stamp = disk.stat(path).orElse(null);
        if (stamp == null || !stamp.folder()) {
            return stamp == null ? List.of() : List.of(path);
        }
        List<Path> files = new ArrayList<>();
        for (Path entry : disk.list(path)) {
            files.addAll(filesUnder(disk, entry));
        }
        return files;
    }
}
