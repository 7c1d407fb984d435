import java.lang.reflect.Field;
import java.util.spi.ToolProvider;

/**
 * Runs jpackage. To copy a file, Java first tries a call that is meant for sockets, and takes Windows' refusal as the
 * sign to copy it plainly. Wine refuses with another number, so this tells Java not to try.
 */
public final class JpackageUnderWine {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Field unsupported =
                Class.forName("sun.nio.ch.FileChannelImpl").getDeclaredField("transferToDirectNotSupported");
        unsupported.setAccessible(true);
        unsupported.setBoolean(null, true);
        System.exit(ToolProvider.findFirst("jpackage").orElseThrow().run(System.out, System.err, arguments));
    }
}
