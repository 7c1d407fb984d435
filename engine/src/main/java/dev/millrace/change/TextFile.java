package dev.millrace.change;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** The text of a script or settings file that a person has saved. */
public final class TextFile {
    private TextFile() {}

    /**
     * Without the byte order mark that Windows editors put in front.
     *
     * @param remedy what to do if it is in another encoding
     */
    public static String decode(byte[] bytes, Charset encoding, Object file, String remedy) {
        try {
            String text = encoding.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException notText) {
            throw Code.INVALID_ARGUMENT.exception("%s is not text in %s.".formatted(file, encoding), remedy);
        }
    }

    public static String decode(byte[] bytes, Object file) {
        return decode(bytes, StandardCharsets.UTF_8, file, "Save it as UTF-8.");
    }
}
