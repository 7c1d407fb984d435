package dev.millrace.connector.folder.target;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A disk that makes no folder while the target's is gone, since making one would make the target's anew above it. */
final class MountedDisk implements Disk {
    private final Disk disk;
    private final TargetStateFolder home;

    MountedDisk(Disk disk, TargetStateFolder home) {
        this.disk = disk;
        this.home = home;
    }

    @Override
    public void createFolder(Path folder) throws IOException {
        home.requireMounted();
        if (!disk.stat(folder).map(Stamp::folder).orElse(false)) {
            // It may be missing because the target went just now.
            home.requireMounted();
            disk.createFolder(folder);
        }
    }

    @Override
    public void createPrivateFolder(Path folder) throws IOException {
        home.requireMounted();
        disk.createPrivateFolder(folder);
    }

    @Override
    public DiskFile open(Path file, Access access) throws IOException {
        return disk.open(file, access);
    }

    @Override
    public Optional<Stamp> stat(Path path) throws IOException {
        return disk.stat(path);
    }

    @Override
    public List<Optional<Stamp>> stat(List<Path> paths) throws IOException {
        return disk.stat(paths);
    }

    @Override
    public boolean timesShowWrites(Path file) {
        return disk.timesShowWrites(file);
    }

    @Override
    public Optional<String> servedAs(Path path) {
        return disk.servedAs(path);
    }

    @Override
    public Optional<Space> space(Path path) throws IOException {
        return disk.space(path);
    }

    @Override
    public boolean showsNextWrite(Path file, Stamp stamp) {
        return disk.showsNextWrite(file, stamp);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        return disk.list(folder);
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        disk.rename(from, to);
    }

    @Override
    public boolean copyRights(Path from, Path to) throws IOException {
        return disk.copyRights(from, to);
    }

    @Override
    public Path followLinks(Path path) throws IOException {
        return disk.followLinks(path);
    }

    @Override
    public void delete(Path path) throws IOException {
        disk.delete(path);
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        disk.syncFolder(folder);
    }

    @Override
    public byte[] readAll(Path path) throws IOException {
        return disk.readAll(path);
    }

    @Override
    public void replace(Path path, byte[] content) throws IOException {
        disk.replace(path, content);
    }

    @Override
    public Path locate(Path base, String stored) throws IOException {
        return disk.locate(base, stored);
    }
}
