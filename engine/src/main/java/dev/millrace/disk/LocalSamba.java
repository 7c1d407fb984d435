package dev.millrace.disk;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The shares of the Samba servers that run on this machine, as Samba's own {@code testparm} reads their settings. */
public final class LocalSamba {
    private static final Pattern SETTINGS_FILE = Pattern.compile("\0(?:-s\0?|--configfile[=\0])([^\0]+)");
    private static final String GLOBAL = "global";

    /** {@code folder} may have one of Samba's variables, such as {@code %U}, in place of a name. */
    private record Share(String name, String folder, String port) {
        Optional<String> addressOf(Path real) {
            String fixed = folder.replaceFirst("/[^/]*%.*", "");
            try {
                Path top = Path.of(fixed).toRealPath();
                String variable = folder.substring(fixed.length())
                        .replaceAll("[^/%\\w]", "\\\\$0")
                        .replaceAll("%\\w", "[^/]+");
                Matcher inside = Pattern.compile(Pattern.quote(top.toString().replaceFirst("/$", ""))
                                + variable.replaceFirst("/$", "") + "(/.*)?")
                        .matcher(real.toString());
                return inside.matches()
                        ? Optional.of("smb://USER@localhost%s/%s%s"
                                .formatted(port, name, inside.group(1) == null ? "" : inside.group(1)))
                        : Optional.empty();
            } catch (IOException | InvalidPathException servesNothing) {
                return Optional.empty();
            }
        }
    }

    private LocalSamba() {}

    /** The address of a file or folder in the innermost share that holds it. */
    public static Optional<String> addressOf(Path path) {
        Path real = RealPaths.of(new LocalDisk(), path);
        return ProcessHandle.allProcesses()
                .flatMap(process -> settingsOf(process.pid()).stream())
                .distinct()
                .flatMap(settings -> sharesIn(settings).stream())
                .sorted(Comparator.comparingInt(share -> -share.folder().length()))
                .flatMap(share -> share.addressOf(real).stream())
                .findFirst();
    }

    /** For a Samba server, the file with its settings, or the empty text for the default one. */
    private static Optional<String> settingsOf(long pid) {
        Path process = Path.of("/proc", Long.toString(pid));
        try {
            if (!Files.readString(process.resolve("comm"), StandardCharsets.ISO_8859_1)
                    .strip()
                    .equals("smbd")) {
                return Optional.empty();
            }
            String command = new String(Files.readAllBytes(process.resolve("cmdline")), StandardCharsets.UTF_8);
            Matcher named = SETTINGS_FILE.matcher(command);
            // One that has ended, and has yet to be reaped, has no command line.
            return command.isEmpty() ? Optional.empty() : Optional.of(named.find() ? named.group(1) : "");
        } catch (IOException ended) {
            return Optional.empty();
        }
    }

    private static List<Share> sharesIn(String settingsFile) {
        Map<String, Map<String, String>> sections = sectionsOf(testparm(settingsFile));
        Map<String, String> global = sections.getOrDefault(GLOBAL, Map.of());
        List<String> ports = List.of(global.getOrDefault("smb ports", "445").split("[ ,]+"));
        String port = ports.contains("445") ? "" : ":" + ports.getFirst();
        List<Share> shares = new ArrayList<>();
        sections.forEach((name, settings) -> {
            boolean homes = name.equalsIgnoreCase("homes");
            String folder = settings.getOrDefault("path", global.getOrDefault("path", homes ? "/home/%U" : ""));
            if (!name.equals(GLOBAL) && folder.startsWith("/") && !"Yes".equals(settings.get("printable"))) {
                shares.add(new Share(name, folder, port));
            }
        });
        shares.addAll(sharesOfUsers(global.getOrDefault("usershare path", ""), port));
        return shares;
    }

    /** Those that a file manager makes, one small file each. */
    private static List<Share> sharesOfUsers(String folder, String port) {
        List<Share> shares = new ArrayList<>();
        if (folder.startsWith("/")) {
            try (Stream<Path> files = Files.list(Path.of(folder))) {
                for (Path file : files.toList()) {
                    String path = sectionsOf(Files.readString(file))
                            .getOrDefault(GLOBAL, Map.of())
                            .get("path");
                    if (path != null) {
                        shares.add(new Share(String.valueOf(file.getFileName()), path, port));
                    }
                }
            } catch (IOException _) {
                // The folder is absent unless such shares are allowed.
            }
        }
        return shares;
    }

    private static Map<String, Map<String, String>> sectionsOf(String text) {
        Map<String, Map<String, String>> sections = new LinkedHashMap<>();
        String section = GLOBAL;
        for (String line : text.lines().map(String::strip).toList()) {
            int equals = line.indexOf('=');
            if (line.startsWith("[") && line.endsWith("]")) {
                section = line.substring(1, line.length() - 1);
                sections.putIfAbsent(section, new HashMap<>());
            } else if (equals > 0 && !line.substring(equals + 1).isBlank()) {
                sections.computeIfAbsent(section, _ -> new HashMap<>())
                        .put(
                                line.substring(0, equals).strip().toLowerCase(Locale.ROOT),
                                line.substring(equals + 1).strip());
            }
        }
        return sections;
    }

    private static String testparm(String settingsFile) {
        List<String> command = new ArrayList<>(List.of("testparm", "--suppress-prompt", "--verbose"));
        if (!settingsFile.isEmpty()) {
            command.addAll(List.of("--", settingsFile));
        }
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException notInstalled) {
            // The server runs in a container then, whose paths are not ours.
            return "";
        }
    }
}
