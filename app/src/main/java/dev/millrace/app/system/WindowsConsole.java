package dev.millrace.app.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.WinNT.HANDLE;
import com.sun.jna.platform.win32.Wincon;
import com.sun.jna.ptr.IntByReference;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.util.Arrays;
import org.apache.commons.io.input.ReaderInputStream;
import org.apache.commons.io.output.WriterOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * UTF-8 streams to and from a Windows console. The console takes bytes for its OEM code page, and changing that would
 * outlast us, so text crosses as UTF-16. A stream that is a file or a pipe stays as it is.
 */
public final class WindowsConsole {
    private static final int ESCAPE_SEQUENCES = 0x4;
    private static final char END_OF_INPUT = 0x1A;

    private interface Calls extends Library {
        Calls WIDE = Native.load("kernel32", Calls.class);

        boolean WriteConsoleW(HANDLE console, char[] text, int length, IntByReference done, @Nullable Pointer reserved);

        boolean ReadConsoleW(HANDLE console, char[] text, int length, IntByReference done, @Nullable Pointer control);
    }

    private WindowsConsole() {}

    public static OutputStream out(OutputStream redirected) {
        return output(Wincon.STD_OUTPUT_HANDLE, redirected);
    }

    public static OutputStream err(OutputStream redirected) {
        return output(Wincon.STD_ERROR_HANDLE, redirected);
    }

    public static InputStream in(InputStream redirected) {
        HANDLE console = Kernel32.INSTANCE.GetStdHandle(Wincon.STD_INPUT_HANDLE);
        if (!Kernel32.INSTANCE.GetConsoleMode(console, new IntByReference())) {
            return redirected;
        }
        Reader typed = new Reader() {
            @Override
            public int read(char[] into, int start, int length) throws IOException {
                char[] text = new char[length];
                IntByReference done = new IntByReference();
                require(Calls.WIDE.ReadConsoleW(console, text, length, done, null));
                System.arraycopy(text, 0, into, start, done.getValue());
                return done.getValue() == 0 || text[0] == END_OF_INPUT ? -1 : done.getValue();
            }

            @Override
            public void close() {}
        };
        try {
            return ReaderInputStream.builder()
                    .setReader(typed)
                    .setCharset(UTF_8)
                    .get();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private static OutputStream output(int stream, OutputStream redirected) {
        HANDLE console = Kernel32.INSTANCE.GetStdHandle(stream);
        IntByReference mode = new IntByReference();
        if (!Kernel32.INSTANCE.GetConsoleMode(console, mode)) {
            return redirected;
        }
        // For the progress bars.
        Kernel32.INSTANCE.SetConsoleMode(console, mode.getValue() | ESCAPE_SEQUENCES);
        Writer shown = new Writer() {
            @Override
            public void write(char[] text, int start, int length) throws IOException {
                IntByReference done = new IntByReference();
                for (int at = start; at < start + length; at += done.getValue()) {
                    char[] rest = Arrays.copyOfRange(text, at, start + length);
                    require(Calls.WIDE.WriteConsoleW(console, rest, rest.length, done, null));
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        try {
            return WriterOutputStream.builder()
                    .setWriter(shown)
                    .setCharset(UTF_8)
                    .setWriteImmediately(true)
                    .get();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void require(boolean succeeded) throws IOException {
        if (!succeeded) {
            throw new IOException("the console is closed");
        }
    }
}
