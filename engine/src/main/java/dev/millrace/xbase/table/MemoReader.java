package dev.millrace.xbase.table;

import dev.millrace.change.Bytes;
import dev.millrace.change.Code;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Encoding;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TypedMemo;
import dev.millrace.xbase.table.field.Field;
import dev.millrace.xbase.table.files.TableProblems;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads memos through a window that grows while they follow one another in the file. It never rereads the window. */
final class MemoReader {
    private static final int MIN_WINDOW = 1024;
    private static final int MAX_WINDOW = 256 << 10;
    private static final int FPT_TEXT = 1;
    private static final int FPT_OBJECT = 2;
    private static final int FPT_FREE_LIST = 1000;
    private static final int FPT_FREE = 1001;
    private static final int FPT_LAST_TYPE = 32_768;

    private final MemoFile memos;
    private final @Nullable MemoPages pages;
    private int blockSize;
    private byte[] window = new byte[0];
    private long windowStart = -1;
    private int windowLength;
    private int readAhead = MIN_WINDOW;
    private int start;
    private int length;

    MemoReader(MemoFile memos) {
        this(memos, null);
    }

    /** With pages, it reads through them and not from the file. */
    MemoReader(MemoFile memos, @Nullable MemoPages pages) {
        this.pages = pages;
        this.memos = memos;
    }

    /** Holds the memo last found, at {@link #start} for {@link #length} bytes. */
    byte[] bytes() {
        return window;
    }

    int start() {
        return start;
    }

    int length() {
        return length;
    }

    /** Finds the memo to which the field at this position of a buffer points. */
    void find(Field field, byte[] records, int at) throws IOException {
        start = 0;
        length = 0;
        long block = block(field, records, at);
        if (block == 0) {
            return;
        }
        if (blockSize == 0) {
            blockSize = memos.blockSize();
        }
        long position = block * blockSize;
        if (position < memos.format().headerLength()) {
            throw damaged(field, "has its header where column %s expects a memo");
        }
        switch (memos.format()) {
            case DBT_3 -> findUpToEndMark(field, position);
            case DBT_4 -> {
                select(field, position, MemoFormat.FRAME);
                if (Bytes.unsigned(window, start, 4) == MemoFormat.DBT_4_MARK) {
                    select(field, position + MemoFormat.FRAME, Bytes.unsigned(window, start + 4, 4) - MemoFormat.FRAME);
                } else {
                    findUpToEndMark(field, position);
                }
            }
            case FPT -> findTyped(field, position);
            case ADM -> select(field, position, Bytes.unsigned(records, at + 4, 4));
        }
    }

    private long block(Field field, byte[] records, int at) {
        if (field.width() != 10) {
            // Four spaces are a blank field, but a single one is block 32.
            return Bytes.allAre(records, at, at + field.width(), ' ') ? 0 : Bytes.unsigned(records, at, 4);
        }
        int first = Bytes.startAfterPadding(records, at, at + field.width());
        long block = 0;
        for (int i = first, end = Bytes.endBeforePadding(records, first, at + field.width()); i < end; i++) {
            if (records[i] < '0' || records[i] > '9') {
                throw damaged(field, "cannot be read, because column %s holds something other than a block number");
            }
            block = block * 10 + (records[i] - '0');
        }
        return block;
    }

    private void findTyped(Field field, long position) throws IOException {
        select(field, position, MemoFormat.FRAME);
        int type = Integer.reverseBytes((int) Bytes.unsigned(window, start, 4));
        int size = Integer.reverseBytes((int) Bytes.unsigned(window, start + 4, 4));
        // Zeros are a hole that a crash left, not an empty picture.
        if (type < 0
                || type > FPT_LAST_TYPE
                || type == FPT_FREE_LIST
                || type == FPT_FREE
                || size < 0
                || (type == 0 && size == 0)) {
            throw damaged(field, "has free space or rubbish where column %s expects a memo");
        }
        if (type <= (field.column().type() == ColumnType.BLOB ? FPT_OBJECT : FPT_TEXT)) {
            select(field, position + MemoFormat.FRAME, size);
        } else if (field.column().encoding() == Encoding.EXACT_TEXT) {
            select(field, position, MemoFormat.FRAME + (long) size);
            window = TypedMemo.cell(window, start, length);
            windowLength = 0;
            start = 0;
            length = window.length;
        } else {
            throw damaged(field, "has an array or number where column %s expects bytes or Unicode text");
        }
    }

    private void findUpToEndMark(Field field, long position) throws IOException {
        int searched = 0;
        for (int wanted = 1; ; wanted = (int) Math.min(2L * searched, MemoFile.MAX_MEMO_BYTES + 1L)) {
            int available = load(position, wanted);
            for (; searched < available; searched++) {
                if (window[start + searched] == MemoFormat.DBT_3_END) {
                    length = searched;
                    return;
                }
            }
            if (available < wanted) {
                throw cutShort(field);
            }
            requireBearable(field, searched);
        }
    }

    private void select(Field field, long position, long size) throws IOException {
        if (size < 0 || (size > MAX_WINDOW && position + size > memos.file().size())) {
            throw cutShort(field);
        }
        requireBearable(field, size);
        if (size > 0 && load(position, (int) size) < size) {
            throw cutShort(field);
        }
        length = (int) size;
    }

    /** Makes a position the {@link #start}, and returns how many bytes follow it: fewer than wanted only at the end of the file. */
    private int load(long position, int wanted) throws IOException {
        long end = windowStart + windowLength;
        if (position < windowStart || position + wanted > end) {
            boolean onward = windowStart >= 0 && position >= windowStart && position <= end + readAhead;
            readAhead = onward ? Math.min(2 * readAhead, MAX_WINDOW) : MIN_WINDOW;
            int size = Math.max(wanted, readAhead);
            if (size > window.length || window.length > MAX_WINDOW) {
                window = new byte[size];
            }
            windowLength = 0;
            windowStart = position;
            ByteBuffer into = ByteBuffer.wrap(window, 0, size);
            windowLength = pages == null ? memos.file().read(position, into) : pages.read(memos.file(), position, into);
        }
        start = (int) (position - windowStart);
        return windowLength - start;
    }

    private void requireBearable(Field field, long size) {
        if (size > MemoFile.MAX_MEMO_BYTES) {
            throw Code.LIMIT_EXCEEDED.exception(
                    "The memo file %s has a memo of more than %d MB in column %s."
                            .formatted(
                                    memos.path(),
                                    MemoFile.MAX_MEMO_BYTES >> 20,
                                    field.column().name()),
                    "Shorten the memo, or leave the table out.");
        }
    }

    private ProblemException cutShort(Field field) {
        return damaged(field, "ends before a memo of column %s does");
    }

    private ProblemException damaged(Field field, String reason) {
        return TableProblems.memoDamaged(
                memos.path(), reason.formatted(field.column().name()));
    }
}
