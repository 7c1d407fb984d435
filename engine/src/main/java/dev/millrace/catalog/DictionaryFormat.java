package dev.millrace.catalog;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The bytes of a dictionary. Integers are little-endian.
 *
 * <pre>
 * .add  header (1600): signature | 24 row count | 32 header length | 36 row length | 400 six field descriptors
 *       row (342):     0 status | 5 id | 13 type | 33 name | 233 key | 333 memo block | 337 memo length
 * .am   blocks of 256: block 0 holds the next free block at 20; each row's JSON starts a block, zero-filled to its end
 * </pre>
 */
final class DictionaryFormat {
    static final int HEADER = 1600;
    static final int MAX_NAME_BYTES = 200;
    static final int MAX_KEY_BYTES = 100;

    private static final String SIGNATURE = "Advantage Table";
    private static final int ROW = 342;
    private static final int BLOCK = 256;
    private static final int ROW_COUNT_AT = 24;
    private static final int HEADER_LENGTH_AT = 32;
    private static final int ROW_LENGTH_AT = 36;
    private static final int NEXT_BLOCK_AT = 20;
    private static final byte LIVE = 4;

    private record Field(String name, int type, int offset, int length) {}

    private static final Field ID = new Field("OBJ_ID", 11, 5, 4);
    private static final Field TYPE = new Field("OBJ_TYPE", 4, 13, 20);
    private static final Field NAME = new Field("OBJ_NAME", 4, 33, MAX_NAME_BYTES);
    private static final Field KEY = new Field("OBJ_KEY", 4, 233, MAX_KEY_BYTES);
    private static final Field DATA = new Field("OBJ_DATA", 5, 333, 9);
    private static final List<Field> FIELDS = List.of(ID, new Field("PARENT_ID", 11, 9, 4), TYPE, NAME, KEY, DATA);

    private DictionaryFormat() {}

    /** Refuses, by name, the other kinds of file that are called {@code .add}. */
    static void recognise(Path file, byte[] start) {
        String text = new String(start, StandardCharsets.ISO_8859_1);
        if (text.startsWith("ADS Data Dictionary")) {
            throw Code.SAP_DICTIONARY.exception(
                    "%s is a dictionary in SAP Advantage's own format, which is not documented.".formatted(file),
                    "Start from its folder of tables, as in: millrace mirror \"%s\" TARGET. Or convert it with OpenADS's import_dd."
                            .formatted(file.toAbsolutePath().getParent()));
        }
        String kind;
        if (text.startsWith("# OpenADS Data Dictionary")) {
            kind = "a dictionary in OpenADS's early text format";
        } else if (text.startsWith("OADD")) {
            kind = "a dictionary in OpenADS's sectioned OADD format";
        } else if (!text.startsWith(SIGNATURE)) {
            kind = "no data dictionary";
        } else if (start.length >= ROW_LENGTH_AT + Integer.BYTES
                && (wrap(start).getInt(HEADER_LENGTH_AT) != HEADER
                        || wrap(start).getInt(ROW_LENGTH_AT) != ROW)) {
            kind = "an ordinary ADT table and not a data dictionary";
        } else {
            return;
        }
        throw Code.DICTIONARY_DAMAGED.exception(
                "%s is %s.".formatted(file, kind),
                "Choose a dictionary that a current OpenADS or Millrace wrote, or start from the folder of tables.");
    }

    static List<DictionaryRow> decode(byte[] add, byte[] am) {
        ByteBuffer rows = wrap(add);
        if (add.length < HEADER || add.length < HEADER + unsigned(rows, ROW_COUNT_AT) * ROW) {
            throw damaged("its .add file is cut short");
        }
        List<DictionaryRow> live = new ArrayList<>();
        long unread = am.length;
        for (int at = HEADER; at < HEADER + rows.getInt(ROW_COUNT_AT) * ROW; at += ROW) {
            if (add[at] == LIVE) {
                int reference = at + DATA.offset();
                String json = memo(am, unsigned(rows, reference) * BLOCK, unsigned(rows, reference + Integer.BYTES));
                // Rows that share one memo could fill any heap from a small file.
                unread -= json.length();
                if (unread < 0) {
                    throw damaged("its .am file does not belong to its .add file");
                }
                live.add(new DictionaryRow(field(add, at, TYPE), field(add, at, NAME), field(add, at, KEY), json));
            }
        }
        return live;
    }

    static byte[] encodeRows(List<DictionaryRow> rows) {
        byte[] file = new byte[HEADER + rows.size() * ROW];
        ByteBuffer add = wrap(file);
        add.put(0, bytes(SIGNATURE)).putInt(ROW_COUNT_AT, rows.size());
        add.putInt(HEADER_LENGTH_AT, HEADER).putInt(ROW_LENGTH_AT, ROW);
        int at = 400;
        for (Field field : FIELDS) {
            add.put(at, bytes(field.name())).putShort(at + 129, (short) field.type());
            add.putShort(at + 131, (short) field.offset()).putShort(at + 135, (short) field.length());
            at += 200;
        }
        int id = 0;
        int block = 1;
        for (DictionaryRow row : rows) {
            add.put(at, LIVE).putInt(at + ID.offset(), ++id);
            pad(add, at, TYPE, row.type());
            pad(add, at, NAME, row.rawName());
            pad(add, at, KEY, row.rawKey());
            add.putInt(at + DATA.offset(), row.rawJson().isEmpty() ? 0 : block);
            add.putInt(at + DATA.offset() + Integer.BYTES, row.rawJson().length());
            block += blocks(row);
            at += ROW;
        }
        return file;
    }

    static byte[] encodeMemos(List<DictionaryRow> rows) {
        int total = 1 + rows.stream().mapToInt(DictionaryFormat::blocks).sum();
        byte[] file = new byte[total * BLOCK];
        ByteBuffer am = wrap(file).putInt(NEXT_BLOCK_AT, total);
        int block = 1;
        for (DictionaryRow row : rows) {
            am.put(block * BLOCK, bytes(row.rawJson()));
            block += blocks(row);
        }
        return file;
    }

    static ProblemException damaged(String reason) {
        return Code.DICTIONARY_DAMAGED.exception(
                "The dictionary is damaged: %s.".formatted(reason),
                "Restore its .add and .am files together, from one backup.");
    }

    private static String memo(byte[] am, long start, long length) {
        if (start == 0 || length == 0) {
            return "";
        }
        long end = start + length;
        if (end > am.length) {
            throw damaged("its .am file is missing or cut short");
        }
        if (am[(int) end - 1] == 0 || (end % BLOCK != 0 && end < am.length && am[(int) end] != 0)) {
            throw damaged("its .am file does not belong to its .add file");
        }
        return new String(am, (int) start, (int) length, StandardCharsets.ISO_8859_1);
    }

    private static String field(byte[] add, int row, Field field) {
        int length = field.length();
        while (length > 0 && add[row + field.offset() + length - 1] == ' ') {
            length--;
        }
        return new String(add, row + field.offset(), length, StandardCharsets.ISO_8859_1);
    }

    private static void pad(ByteBuffer add, int row, Field field, String raw) {
        if (raw.length() > field.length()) {
            throw Code.LIMIT_EXCEEDED.exception(
                    "%s takes %d bytes, and the dictionary has room for %d."
                            .formatted(DictionaryRow.text(raw), raw.length(), field.length()),
                    "Choose a shorter name.");
        }
        add.put(row + field.offset(), bytes(raw + " ".repeat(field.length() - raw.length())));
    }

    private static int blocks(DictionaryRow row) {
        return Math.ceilDiv(row.rawJson().length(), BLOCK);
    }

    private static long unsigned(ByteBuffer buffer, int at) {
        return Integer.toUnsignedLong(buffer.getInt(at));
    }

    private static byte[] bytes(String raw) {
        return raw.getBytes(StandardCharsets.ISO_8859_1);
    }

    private static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
