package dev.millrace.app;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.status.NopStatusListener;
import ch.qos.logback.core.util.FileSize;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.slf4j.Logger;

/**
 * Sends the log to rotating files that only their owner can read. Logback finds this class when the first logger is
 * needed, so a command that logs nothing pays nothing, and none pays for parsing XML.
 */
public final class LogFile extends ContextAwareBase implements Configurator {
    /** The system property that names the folder. Without it, or if that cannot be written, there is no log. */
    static final String FOLDER_PROPERTY = "millrace.logs";

    private static final int OLD_FILES = 5;

    private static final class PrivateAppender extends RollingFileAppender<ILoggingEvent> {
        @Override
        public void openFile(String name) throws IOException {
            super.openFile(name);
            Path file = Path.of(name);
            if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.setPosixFilePermissions(file.resolveSibling(""), PosixFilePermissions.fromString("rwx------"));
                Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
            }
        }
    }

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        // The drivers' messages may quote rows.
        loggers.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.OFF);
        // Logback would report a fault of its own on standard output.
        loggers.getStatusManager().add(new NopStatusListener());
        String folder = System.getProperty(FOLDER_PROPERTY);
        if (folder != null) {
            loggers.getLogger("dev.millrace").setLevel(Level.INFO);
            loggers.getLogger("dev.millrace").addAppender(appender(Path.of(folder)));
        }
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    private PrivateAppender appender(Path folder) {

        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(context);
        encoder.setCharset(StandardCharsets.UTF_8);
        // A name may hold a line break, and must not pass for an entry. Only a stack's lines stay lines.
        encoder.setPattern("%d %-5level " + ProcessHandle.current().pid()
                + " %logger{0}: %replace(%msg){'[\\x00-\\x08\\x0B-\\x1F\\x7F-\\x9F]|\\x0A(?!\\x09at )', '?'}%n");
        encoder.start();

        PrivateAppender appender = new PrivateAppender();
        appender.setContext(context);
        appender.setFile(folder.resolve("millrace.log").toString());
        appender.setEncoder(encoder);

        FixedWindowRollingPolicy rolling = new FixedWindowRollingPolicy();
        rolling.setContext(context);
        rolling.setParent(appender);
        rolling.setFileNamePattern(folder.resolve("millrace.%i.log").toString());
        rolling.setMaxIndex(OLD_FILES);
        SizeBasedTriggeringPolicy<ILoggingEvent> trigger = new SizeBasedTriggeringPolicy<>();
        trigger.setContext(context);
        trigger.setMaxFileSize(FileSize.valueOf("5MB"));
        appender.setRollingPolicy(rolling);
        appender.setTriggeringPolicy(trigger);
        rolling.start();
        trigger.start();
        appender.start();
        return appender;
    }
}
