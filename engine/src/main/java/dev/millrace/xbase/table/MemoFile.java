package dev.millrace.xbase.table;

import dev.millrace.change.Bytes;
import dev.millrace.disk.DiskFile;
import dev.millrace.xbase.table.files.TableProblems;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** An open memo file. */
record MemoFile(Path path, DiskFile file, MemoFormat format) {
    /** A memo is held in memory a few times over on its way to a target. */
    static final int MAX_MEMO_BYTES = 64 << 20;

    /** The start of the header as it is now, with a block size that can be used. */
    byte[] header() throws IOException {
        return headerFrom(0);
    }

    /** It leaves out the first byte, which Harbour locks to write a memo, and which Windows then lets nobody read. */
    int blockSize() throws IOException {
        return format.blockSize(headerFrom(1));
    }

    /** Whether the header of a dBASE IV file points at a chain of freed blocks, and not at the end. */
    boolean hasFreeChain() throws IOException {
        byte[] header = header();
        long next = format.nextBlock(header) * format.blockSize(header);
        // A memo there is one of ours, whose header update a crash cut off.
        return next + 4 <= file.size() && Bytes.unsigned(file.read(next, 4), 0, 4) != MemoFormat.DBT_4_MARK;
    }

    private byte[] headerFrom(int start) throws IOException {
        byte[] header = new byte[MemoFormat.PREFIX];
        int length = header.length - start;
        if (file.read(start, ByteBuffer.wrap(header, start, length)) < length || format.blockSize(header) == 0) {
            throw TableProblems.memoDamaged(path, "has no valid header");
        }
        return header;
    }
}
